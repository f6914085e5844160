package io.bloomfold.cli;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.bloomfold.internal.format.NamedOutput;
import io.bloomfold.internal.sizing.KeyStats;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.util.functional.ConsumerRaisingIOE;

/** Keeps keys' values in a temporary file, so that a stream can be counted before it is added. */
final class ValueSpool implements Closeable {
  private static final int CHUNK_BYTES = 1 << 17;

  private final FileChannel file;
  private final OutputStream out;
  private final KeyStats stats = new KeyStats();

  ValueSpool() throws IOException {
    Path path = Files.createTempFile("bloomfold", null);
    file = FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE);
    out =
        new NamedOutput(
            Channels.newOutputStream(file),
            "the temporary file "
                + path
                + " (--expected needs none; JAVA_OPTS=-Djava.io.tmpdir=DIR moves it)");
  }

  void add(long[] values) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(values.length * Long.BYTES);
    bytes.asLongBuffer().put(values);
    out.write(bytes.array());
    stats.add(values);
  }

  long distinctBound() {
    return stats.distinctBound();
  }

  void replay(ConsumerRaisingIOE<long[]> action) throws IOException {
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
