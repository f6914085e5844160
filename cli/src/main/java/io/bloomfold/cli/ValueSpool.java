package io.bloomfold.cli;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.bloomfold.internal.sizing.KeyStats;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;

/** Keeps keys' values in a temporary file, so that a stream can be counted before it is added. */
final class ValueSpool implements Closeable {
  private static final int CHUNK_BYTES = 1 << 17;

  private final FileChannel file;
  private final KeyStats stats = new KeyStats();

  ValueSpool() throws IOException {
    file = FileChannel.open(Files.createTempFile("bloomfold", null), READ, WRITE, DELETE_ON_CLOSE);
  }

  void add(long[] values) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(values.length * Long.BYTES);
    bytes.asLongBuffer().put(values);
    Channels.newOutputStream(file).write(bytes.array());
    stats.add(values);
  }

  long distinctBound() {
    return stats.distinctBound();
  }

  void replay(Lines.ChunkAction action) throws IOException {
    InputStream in = Channels.newInputStream(file.position(0));
    for (byte[] bytes = in.readNBytes(CHUNK_BYTES);
        bytes.length > 0;
        bytes = in.readNBytes(CHUNK_BYTES)) {
      long[] values = new long[bytes.length / Long.BYTES];
      ByteBuffer.wrap(bytes).asLongBuffer().get(values);
      action.accept(values);
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
