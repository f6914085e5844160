package io.bloomfold.hadoop.internal.files;

import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Refuses a place in which an output would do harm. */
public final class OutputChecks {
  private OutputChecks() {}

  /** Returns where an output really goes, or refuses a place where it would do harm. */
  public static Path target(String output, InputFiles input) throws IOException {
    Configuration conf = input.conf();
    Path target = Locations.real(Locations.parse(output, conf));
    FileSystem system = Locations.fileSystem(target, conf);
    input.requireApartFrom(target, "output");
    if (Locations.isWithin(Locations.real(system.getWorkingDirectory()), target)) {
      throw new IOException(
          "the output " + output + " holds the working directory; name a directory of its own");
    }
    if (Locations.isSpecial(target)) {
      throw new IOException("the output " + output + " is a device or a pipe; use -o - instead");
    }
    return target;
  }

  /** Refuses a directory in which a log says which files count, so that added ones would not. */
  public static void requirePlainDirectory(Path target, FileSystem system) throws IOException {
    Optional<String> kind =
        TableDirectories.kindOf(system, target, name -> system.exists(new Path(target, name)));
    if (kind.isPresent() || system.exists(new Path(target, SinkLog.NAME))) {
      throw new IOException(
          "%s belongs to %s, whose readers would not see files that are added to it"
              .formatted(
                  Locations.display(target),
                  kind.map(table -> table + " table").orElse("a stream's file sink")));
    }
  }

  public static void requireFree(Path target, boolean overwrite, FileSystem system)
      throws IOException {
    if (!system.exists(target)) {
      return;
    }
    String name = "the output " + Locations.display(target);
    if (!overwrite) {
      throw new IOException(
          name + " exists; add --overwrite to replace it, or name a new directory");
    }
    // An earlier output is flat, so this is more likely the directory that holds several.
    for (FileStatus entry : system.listStatus(target)) {
      Path path = entry.getPath();
      if (entry.isDirectory()
          && Locations.real(path).equals(path)
          && !path.getName().startsWith("_")) {
        throw new IOException(
            "%s holds the directory %s, so it is not an earlier output; delete it yourself if you mean to"
                .formatted(name, path.getName()));
      }
    }
  }
}
