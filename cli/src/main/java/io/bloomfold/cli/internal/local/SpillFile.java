package io.bloomfold.cli.internal.local;

import io.bloomfold.internal.format.Records;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * A temporary file that threads append to. It is made when first needed, and no crash leaves it
 * behind.
 */
final class SpillFile implements Closeable {
  private final java.nio.file.Path directory;
  private @Nullable FileChannel channel;
  private long size;

  /** Where some bytes are. */
  record Extent(long start, int length) {}

  SpillFile(java.nio.file.Path directory) {
    this.directory = directory;
  }

  /** Appends a buffer's bytes, from its start to its position. */
  Extent append(ByteBuffer bytes) throws IOException {
    bytes.flip();
    try {
      Extent extent = reserve(bytes.limit());
      while (bytes.hasRemaining()) {
        channel().write(bytes, extent.start + bytes.position());
      }
      return extent;
    } catch (IOException e) {
      throw new IOException(
          "cannot write a temporary file in %s: %s; set TMPDIR to a disk with room, or give the JVM more heap"
              .formatted(directory, e.getMessage()),
          e);
    }
  }

  ByteBuffer read(Extent extent) throws IOException {
    ByteBuffer bytes = Records.allocate(extent.length);
    while (bytes.hasRemaining()) {
      if (channel().read(bytes, extent.start + bytes.position()) < 0) {
        throw new EOFException("a temporary file in " + directory + " was cut short");
      }
    }
    return bytes;
  }

  @Override
  public synchronized void close() throws IOException {
    if (channel != null) {
      channel.close();
    }
  }

  private synchronized Extent reserve(int length) {
    size += length;
    return new Extent(size - length, length);
  }

  private synchronized FileChannel channel() throws IOException {
    if (channel == null) {
      channel =
          FileChannel.open(
              Files.createTempFile(directory, "bloomfold-", ".spill"),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
    }
    return channel;
  }
}
