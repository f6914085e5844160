package io.bloomfold.hadoop.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Files by which the writers of one file learn of each other. Each creates a file with a unique
 * name, and then lists. So of any two, at least one sees the other: if A's list lacks B's file,
 * then B lists after A's file was made.
 *
 * @param prefix the directory, and the start of each name
 */
record Announcements(FileSystem system, Path prefix) {
  /** Creates a file, and then returns all that have the prefix. */
  List<FileStatus> announce(Path file, String text) throws IOException {
    FSDataOutputStreamBuilder<?, ?> builder = system.createFile(file);
    // The name is unique, so s3a need not ask whether it is a directory's.
    builder.recursive().opt("fs.s3a.create.performance", "true");
    try (OutputStream out = builder.build()) {
      out.write(text.getBytes(UTF_8));
    }
    return list();
  }

  List<FileStatus> list() throws IOException {
    return List.of(
        system.listStatus(prefix.getParent(), path -> path.getName().startsWith(prefix.getName())));
  }

  /** Waits for a random time that doubles with each attempt, so that rivals fall out of step. */
  static void backOff(int attempt) throws IOException {
    try {
      Thread.sleep(ThreadLocalRandom.current().nextLong(20L << Math.min(attempt, 8)));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    }
  }
}
