package io.bloomfold.hadoop;

import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.reverseOrder;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The local disk under the scheme {@code copying}, with an object store's habits: a rename copies
 * file by file and then deletes, and so can stop anywhere. Each change to one file is a step.
 */
public class CopyingFileSystem extends RawLocalFileSystem {
  private static Step beforeStep = () -> {};
  private static Order order = Order.ASCENDING;

  /** The order in which a rename or a deletion takes a directory's files. */
  public enum Order {
    ASCENDING,
    DESCENDING,
    /** Descending, and each file is deleted before the next is copied. */
    INTERLEAVED
  }

  public interface Step {
    void run() throws IOException;
  }

  public static Configuration conf() {
    Configuration conf = new Configuration();
    conf.set("fs.copying.impl", CopyingFileSystem.class.getName());
    return conf;
  }

  public static Path path(java.nio.file.Path local) {
    return new Path("copying://" + local);
  }

  /** Returns the text of each file under a directory, which need not exist. */
  public static Map<String, String> contents(java.nio.file.Path directory) throws IOException {
    Map<String, String> contents = new TreeMap<>();
    for (java.nio.file.Path file : filesUnder(directory)) {
      contents.put(directory.relativize(file).toString(), Files.readString(file));
    }
    return contents;
  }

  /** Deletes the claims in a directory, as a refusal tells the user to do after a kill. */
  public static void deleteClaims(java.nio.file.Path directory) throws IOException {
    for (java.nio.file.Path file : filesUnder(directory)) {
      if (file.getParent().equals(directory) && file.toString().endsWith(".claim")) {
        Files.delete(file);
      }
    }
  }

  /** Marks a step, for a file system that has more of them. */
  public static void step() throws IOException {
    beforeStep.run();
  }

  /** Runs work with an event before one of its steps, and returns whether it got that far. */
  public static boolean interrupt(int step, Order files, Step event, Step work) throws IOException {
    int[] taken = {0};
    order = files;
    beforeStep =
        () -> {
          if (taken[0]++ == step) {
            event.run();
          }
        };
    try {
      work.run();
      return taken[0] > step;
    } finally {
      beforeStep = () -> {};
    }
  }

  /**
   * Runs work in which one step fails, and returns whether it got that far.
   *
   * @param halt whether every later step fails too, as if the process were gone
   */
  public static boolean fail(int step, Order files, boolean halt, Step work) throws IOException {
    Step failure =
        () -> {
          throw new IOException("a planned failure");
        };
    Step event =
        () -> {
          beforeStep = halt ? failure : () -> {};
          failure.run();
        };
    return interrupt(
        step,
        files,
        event,
        () -> {
          try {
            work.run();
          } catch (IOException e) {
            if (!String.valueOf(e.getMessage()).contains("a planned failure")) {
              throw e;
            }
          }
        });
  }

  @Override
  public URI getUri() {
    return URI.create("copying:///");
  }

  @Override
  public String getScheme() {
    return "copying";
  }

  @Override
  protected OutputStream createOutputStreamWithMode(
      Path file, boolean append, FsPermission permission) throws IOException {
    beforeStep.run();
    return new FileOutputStream(pathToFile(file), append);
  }

  @Override
  protected boolean mkOneDirWithMode(Path path, File directory, FsPermission permission) {
    return directory.mkdir();
  }

  /** The inherited status can read permissions only under the scheme {@code file}. */
  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    FileStatus status = super.getFileStatus(path);
    return new FileStatus(
        status.getLen(),
        status.isDirectory(),
        1,
        1,
        status.getModificationTime(),
        status.getPath());
  }

  @Override
  public void setPermission(Path file, FsPermission permission) {}

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    java.nio.file.Path source = pathToFile(from).toPath();
    if (!Files.exists(source)) {
      return false;
    }
    for (java.nio.file.Path file : filesUnder(source)) {
      java.nio.file.Path copy = pathToFile(to).toPath().resolve(source.relativize(file));
      // A copy that has begun arrives, even if its source is deleted meanwhile.
      byte[] bytes = Files.readAllBytes(file);
      beforeStep.run();
      Files.createDirectories(copy.getParent());
      Files.write(copy, bytes);
      if (order == Order.INTERLEAVED) {
        beforeStep.run();
        Files.deleteIfExists(file);
      }
    }
    delete(from, true);
    return true;
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    java.nio.file.Path root = pathToFile(path).toPath();
    boolean existed = Files.exists(root);
    for (java.nio.file.Path file : filesUnder(root)) {
      beforeStep.run();
      Files.deleteIfExists(file);
    }
    if (Files.isDirectory(root)) {
      beforeStep.run();
      super.delete(path, recursive);
    }
    return existed;
  }

  private static List<java.nio.file.Path> filesUnder(java.nio.file.Path root) throws IOException {
    try (Stream<java.nio.file.Path> all = Files.exists(root) ? Files.walk(root) : Stream.empty()) {
      return all.filter(Files::isRegularFile)
          .sorted(order == Order.ASCENDING ? naturalOrder() : reverseOrder())
          .toList();
    }
  }
}
