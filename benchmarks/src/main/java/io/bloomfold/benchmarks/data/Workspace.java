package io.bloomfold.benchmarks.data;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A temporary directory for a benchmark's inputs and outputs. */
public final class Workspace implements Closeable {
  private final Path directory;

  public Workspace() throws IOException {
    directory = Files.createTempDirectory("bloomfold-benchmark");
  }

  public Path resolve(String name) {
    return directory.resolve(name);
  }

  /** Stores rows as Parquet, and returns them as read from there. */
  public Dataset<Row> parquet(String name, Dataset<Row> rows) {
    rows.write().parquet(resolve(name).toString());
    return rows.sparkSession().read().parquet(resolve(name).toString());
  }

  /** Makes a directory a fresh copy of one whose files never change, by hard links. */
  public void link(Path original, Path copy) {
    FileUtil.fullyDelete(copy.toFile());
    try (Stream<Path> files = Files.walk(original)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path link = copy.resolve(original.relativize(file));
        Files.createDirectories(link.getParent());
        Files.createLink(link, file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    FileUtil.fullyDelete(directory.toFile());
  }
}
