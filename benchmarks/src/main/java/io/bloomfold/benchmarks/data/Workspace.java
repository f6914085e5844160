package io.bloomfold.benchmarks.data;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.fs.FileUtil;

/** A temporary directory for a benchmark's inputs and outputs. */
public final class Workspace implements Closeable {
  private final Path directory;

  public Workspace() throws IOException {
    directory = Files.createTempDirectory("bloomfold-benchmark");
  }

  public Path resolve(String name) {
    return directory.resolve(name);
  }

  @Override
  public void close() {
    FileUtil.fullyDelete(directory.toFile());
  }
}
