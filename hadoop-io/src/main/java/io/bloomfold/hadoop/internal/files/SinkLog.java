package io.bloomfold.hadoop.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;

/**
 * Accepts the files that a file sink of Spark's Structured Streaming has committed. Each has a UUID
 * in its name, so names alone are compared, and the directory may have been moved.
 */
final class SinkLog implements PathFilter {
  static final String NAME = "_spark_metadata";

  private static final String COMPACT = ".compact";
  private static final Pattern BATCH = Pattern.compile("(\\d{1,18})([.]compact)?");

  /** A path is written as a URI, so it has no quote and no escape of JSON's. */
  private static final Pattern ENTRY = Pattern.compile("\\{.*\"path\":\"[^\"]*/([^\"/]+)\".*\\}");

  private final Path log;
  private final Set<String> names = new HashSet<>();

  SinkLog(FileSystem system, Path directory) throws IOException {
    log = new Path(directory, NAME);
    TreeMap<Long, Path> batches = new TreeMap<>();
    for (FileStatus file : system.listStatus(log)) {
      Matcher name = BATCH.matcher(file.getPath().getName());
      if (name.matches()) {
        batches.put(Long.parseLong(name.group(1)), file.getPath());
      }
    }
    // A compact file repeats the entries of all batches before it.
    for (long id = batches.isEmpty() ? -1 : batches.lastKey(); id >= 0; id--) {
      Path batch = batches.get(id);
      if (batch == null) {
        throw new IOException(Locations.display(log) + " lacks batch " + id + "; restore it");
      }
      read(system, batch);
      if (batch.getName().endsWith(COMPACT)) {
        break;
      }
    }
  }

  @Override
  public boolean accept(Path file) {
    return names.contains(file.getName());
  }

  /** Refuses a listing of the whole directory that lacks a committed file. */
  void requireAllAmong(List<FileStatus> found) throws IOException {
    TreeSet<String> missing = new TreeSet<>(names);
    found.forEach(file -> missing.remove(file.getPath().getName()));
    if (!missing.isEmpty()) {
      throw new IOException(
          "%s lists %s, which is gone; restore it, or name the remaining files with a glob"
              .formatted(Locations.display(log), missing.first()));
    }
  }

  private void read(FileSystem system, Path batch) throws IOException {
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(system.open(batch), UTF_8))) {
      if (!"v1".equals(lines.readLine())) {
        throw new IOException(Locations.display(batch) + " is not version 1 of a sink's log");
      }
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        Matcher entry = ENTRY.matcher(line);
        if (!entry.matches()) {
          throw new IOException(Locations.display(batch) + " has a damaged entry");
        }
        names.add(entry.group(1));
      }
    }
  }
}
