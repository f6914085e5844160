package io.bloomfold.cli.internal.local;

import java.nio.file.Paths;

/** What a dedup may use. */
public record Machine(int cores, long heapBytes, java.nio.file.Path temporary) {
  /** Temporary files go where Spark's would. */
  public static Machine ofThisJvm() {
    String directories =
        System.getProperty("spark.local.dir", System.getProperty("java.io.tmpdir"));
    return new Machine(
        Runtime.getRuntime().availableProcessors(),
        Runtime.getRuntime().maxMemory(),
        Paths.get(directories.split(",", 2)[0]));
  }

  /**
   * Returns how many bytes of keys to plan for a task. It takes a few times that while its table
   * grows.
   */
  long taskBytes() {
    return Math.min(64 << 20, heapBytes / 12 / cores);
  }
}
