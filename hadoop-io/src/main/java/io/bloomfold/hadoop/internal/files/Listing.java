package io.bloomfold.hadoop.internal.files;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * What a finished draft holds. Where a rename copies file by file, this tells a whole output from a
 * partial one, and a partial one from someone else's files.
 *
 * @param token names the run that wrote it, and is empty for an output without a state
 * @param files the size of each file, by its path within the draft
 */
record Listing(Path output, String token, Map<String, Long> files) {
  /** Shows that an output is whole, so it is the last file to come and the first to go. */
  static final String SUCCESS = "_SUCCESS";

  /** Holds the token. */
  static final String MARKER = "_bloomfold-run";

  /** Returns the size of each file under a directory, which need not exist. */
  static Map<String, Long> list(FileSystem system, Path directory) throws IOException {
    Map<String, Long> files = new HashMap<>();
    if (system.exists(directory)) {
      for (FileStatus entry : system.listStatus(directory)) {
        String name = "/" + entry.getPath().getName();
        if (entry.isDirectory()) {
          list(system, entry.getPath()).forEach((file, size) -> files.put(name + file, size));
        } else {
          files.put(name, entry.getLen());
        }
      }
    }
    return files;
  }

  boolean isWhole(FileSystem system) throws IOException {
    return list(system, output).entrySet().containsAll(files.entrySet());
  }

  /** Returns whether the output holds some or all of this draft, and nothing else. */
  boolean isAtOutput(FileSystem system) throws IOException {
    String found = Disk.readText(system, new Path(output, MARKER));
    if (!token.isEmpty() && token.equals(found)) {
      return true;
    }
    // The marker may be the last file that a rename copies, and its copy may be cut short.
    return !Disk.renamesAtomically(output)
        && token.startsWith(found)
        && files.keySet().containsAll(list(system, output).keySet());
  }
}
