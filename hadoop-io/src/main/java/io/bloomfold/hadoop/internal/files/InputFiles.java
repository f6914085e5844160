package io.bloomfold.hadoop.internal.files;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.GlobFilter;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;

/**
 * The files that a user's arguments stand for. A name that exists is taken as it is; any other is a
 * glob. Directories are read to any depth. Names that start with {@code _} or {@code .} are skipped
 * in directories and globs, as Spark skips them, but read when named outright. The same goes for
 * the files of {@link TableDirectories}.
 */
public final class InputFiles {
  private final Configuration conf;
  private final List<FileStatus> files = new ArrayList<>();
  private final List<Path> directories = new ArrayList<>();

  /** Lists the files, each as often as it is named. */
  public InputFiles(List<String> arguments, Configuration conf) throws IOException {
    this.conf = conf;
    for (String argument : arguments) {
      add(Locations.parse(argument, conf), argument);
    }
  }

  /** Lists the files of paths that a program gave. */
  public static InputFiles of(List<Path> paths, Configuration conf) throws IOException {
    InputFiles input = new InputFiles(List.of(), conf);
    for (Path path : paths) {
      input.add(path.getFileSystem(conf).makeQualified(path), Locations.display(path));
    }
    return input;
  }

  private void add(Path path, String name) throws IOException {
    FileSystem system = Locations.fileSystem(path, conf);
    List<FileStatus> matches = matches(path, system);
    if (matches.isEmpty()) {
      throw new FileNotFoundException(name + ": no such file or directory");
    }
    Path fixed = path;
    while (!system.exists(fixed)) {
      fixed = fixed.getParent();
    }
    TableDirectories tables = new TableDirectories(system, fixed);
    for (FileStatus match : matches) {
      boolean namedFile = fixed.equals(path) && !match.isDirectory();
      collect(match, system, namedFile ? file -> true : tables.committedAround(match.getPath()));
    }
  }

  public List<FileStatus> files() {
    return files;
  }

  /** Refuses an output that would replace an input, or that a later run would read as one. */
  public void requireApartFrom(Path output, String what) throws IOException {
    List<Path> inputs = new ArrayList<>(directories);
    files.forEach(file -> inputs.add(file.getPath()));
    for (Path input : inputs) {
      Path real = Locations.real(input);
      boolean linkInside =
          !input.isRoot() && Locations.isWithin(Locations.real(input.getParent()), output);
      if (linkInside || Locations.isWithin(real, output) || Locations.isWithin(output, real)) {
        throw new IOException(
            "the %s %s overlaps the input %s; write it somewhere else"
                .formatted(what, Locations.display(output), Locations.display(input)));
      }
    }
  }

  /** Returns the first directory that was named, if it holds all of the files. */
  public Optional<Path> onlyDirectory() {
    return directories.stream()
        .findFirst()
        .filter(base -> files.stream().allMatch(file -> Locations.isWithin(file.getPath(), base)));
  }

  /** Returns a partition's directory, such as {@code day=1}, that lies below a named one. */
  public Optional<Path> innerPartition() {
    Set<Path> all = new HashSet<>(directories);
    return directories.stream()
        .filter(
            directory -> directory.getName().contains("=") && all.contains(directory.getParent()))
        .findFirst();
  }

  public Configuration conf() {
    return conf;
  }

  /** Hadoop's own globbing passes over what it cannot read, and fails on a colon in a name. */
  private static List<FileStatus> matches(Path pattern, FileSystem system) throws IOException {
    if (system.exists(pattern)) {
      return List.of(system.getFileStatus(pattern));
    }
    GlobFilter glob = new GlobFilter(pattern.getName());
    List<FileStatus> matches = new ArrayList<>();
    for (FileStatus parent : matches(pattern.getParent(), system)) {
      if (parent.isDirectory()) {
        matches.addAll(
            list(
                parent.getPath(),
                system,
                name -> (isHidden(pattern) || !isHidden(name)) && glob.accept(name)));
      }
    }
    return matches;
  }

  private void collect(FileStatus status, FileSystem system, PathFilter committed)
      throws IOException {
    Path path = status.getPath();
    if (!status.isDirectory()) {
      // Hadoop takes a pipe for an empty file.
      if (Locations.isSpecial(path)) {
        throw new IOException(
            Locations.display(path) + " is a pipe or a device; save it to a file first");
      }
      if (committed.accept(path)) {
        files.add(status);
      }
      return;
    }
    directories.add(path);
    List<FileStatus> children =
        list(path, system, name -> !isHidden(name) || TableDirectories.isMark(name));
    Set<String> names =
        children.stream().map(child -> child.getPath().getName()).collect(Collectors.toSet());
    Optional<SinkLog> log = TableDirectories.inspect(system, path, names::contains);
    int before = files.size();
    for (FileStatus child : children) {
      if (isHidden(child.getPath())) {
        continue;
      }
      if (child.isDirectory()
          && Locations.isWithin(Locations.real(path), Locations.real(child.getPath()))) {
        throw new IOException(Locations.display(child.getPath()) + " is a link that forms a loop");
      }
      collect(child, system, log.isPresent() ? log.get() : committed);
    }
    if (log.isPresent()) {
      log.get().requireAllAmong(files.subList(before, files.size()));
    }
  }

  private static List<FileStatus> list(Path directory, FileSystem system, PathFilter wanted)
      throws IOException {
    if (Locations.isLocal(directory)) {
      // Hadoop leaves out of a local listing what it cannot open.
      try (Stream<java.nio.file.Path> entries = Files.list(Locations.toLocal(directory))) {
        for (java.nio.file.Path entry : entries.toList()) {
          if (wanted.accept(Locations.fromLocal(entry)) && !entry.toFile().exists()) {
            throw new IOException(entry + " is a broken link, or its name is not valid UTF-8");
          }
        }
      }
    }
    return Arrays.stream(system.listStatus(directory, wanted)).sorted().toList();
  }

  public static boolean isHidden(Path path) {
    String name = path.getName();
    // A partition's directory is named after its column, which may start with anything.
    return (name.startsWith("_") && !name.contains("=")) || name.startsWith(".");
  }
}
