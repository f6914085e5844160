package io.bloomfold.hadoop.internal.files;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * The files that a user's arguments stand for. A name that exists is taken as it is; any other is a
 * glob. Directories are read to any depth. Names that start with {@code _} or {@code .} are skipped
 * in directories and globs, as Spark skips them, but read when named outright.
 */
public final class InputFiles {
  private final Configuration conf;
  private final List<FileStatus> files = new ArrayList<>();
  private final List<Path> directories = new ArrayList<>();

  /** Lists the files, each as often as it is named. */
  public InputFiles(List<String> arguments, Configuration conf) throws IOException {
    this.conf = conf;
    for (String argument : arguments) {
      Path path = Locations.parse(argument, conf);
      FileSystem system = Locations.fileSystem(path, conf);
      for (FileStatus match : matches(argument, path, system)) {
        collect(match, system);
      }
    }
  }

  public List<FileStatus> files() {
    return files;
  }

  /** Refuses an output that would replace an input, or that a later run would read as one. */
  void requireApartFrom(Path output) throws IOException {
    List<Path> inputs = new ArrayList<>(directories);
    files.forEach(file -> inputs.add(file.getPath()));
    for (Path input : inputs) {
      Path real = Locations.real(input);
      boolean linkInside =
          !input.isRoot() && Locations.isWithin(Locations.real(input.getParent()), output);
      if (linkInside || Locations.isWithin(real, output) || Locations.isWithin(output, real)) {
        throw new IOException(
            "the output %s overlaps the input %s; write it somewhere else"
                .formatted(Locations.display(output), Locations.display(input)));
      }
    }
  }

  Configuration conf() {
    return conf;
  }

  private static List<FileStatus> matches(String argument, Path path, FileSystem system)
      throws IOException {
    if (system.exists(path)) {
      return List.of(system.getFileStatus(path));
    }
    FileStatus[] matches = system.globStatus(path, match -> isHidden(path) || !isHidden(match));
    if (matches == null || matches.length == 0) {
      throw new FileNotFoundException(argument + ": no such file or directory");
    }
    return List.of(matches);
  }

  private void collect(FileStatus status, FileSystem system) throws IOException {
    Path path = status.getPath();
    if (Locations.isLocal(path)) {
      requireReadable(Locations.toLocal(path));
    }
    if (!status.isDirectory()) {
      files.add(status);
      return;
    }
    directories.add(path);
    FileStatus[] children = system.listStatus(path, child -> !isHidden(child));
    Arrays.sort(children);
    for (FileStatus child : children) {
      collect(child, system);
    }
  }

  /** Hadoop takes a pipe for an empty file, and leaves out of a listing what it cannot open. */
  private static void requireReadable(java.nio.file.Path path) throws IOException {
    if (Files.isDirectory(path)) {
      try (Stream<java.nio.file.Path> entries = Files.list(path)) {
        for (java.nio.file.Path entry : entries.toList()) {
          if (!isHidden(entry.getFileName().toString()) && !entry.toFile().exists()) {
            throw new IOException(entry + " is a broken link, or its name is not valid UTF-8");
          }
        }
      }
    } else if (!Files.isRegularFile(path)) {
      throw new IOException(path + " is a pipe or a device; save it to a file first");
    }
  }

  private static boolean isHidden(Path path) {
    return isHidden(path.getName());
  }

  private static boolean isHidden(String name) {
    return name.startsWith("_") || name.startsWith(".");
  }
}
