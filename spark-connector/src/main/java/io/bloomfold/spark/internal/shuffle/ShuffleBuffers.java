package io.bloomfold.spark.internal.shuffle;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Iterator;
import java.util.stream.IntStream;
import scala.Tuple2;

/** A growing buffer for each destination of a shuffle. Each becomes one record. */
public final class ShuffleBuffers {
  private final ByteBuffer[] buffers;
  private final int usualBytes;

  /** Expects about {@code bytes} in all, spread evenly. */
  public ShuffleBuffers(int destinations, int bytes) {
    this.buffers = new ByteBuffer[destinations];
    this.usualBytes = bytes / destinations * 9 / 8;
  }

  /** Returns a view of a record, in the byte order that it was written in. */
  public static ByteBuffer wrap(byte[] record) {
    return ByteBuffer.wrap(record).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Returns a destination's buffer, with room for this many more bytes. */
  public ByteBuffer withRoom(int to, int bytes) {
    if (buffers[to] == null) {
      buffers[to] = wrap(new byte[Math.max(bytes, usualBytes)]);
    } else if (buffers[to].remaining() < bytes) {
      buffers[to] = wrap(new byte[2 * buffers[to].position() + bytes]).put(buffers[to].flip());
    }
    return buffers[to];
  }

  /** Returns the buffers that were used, keyed by destination, and empties them. */
  public Iterator<Tuple2<Integer, byte[]>> records() {
    return IntStream.range(0, buffers.length)
        .filter(to -> buffers[to] != null && buffers[to].position() > 0)
        .mapToObj(to -> new Tuple2<>(to, take(buffers[to])))
        .iterator();
  }

  private static byte[] take(ByteBuffer buffer) {
    byte[] record = Arrays.copyOf(buffer.array(), buffer.position());
    buffer.clear();
    return record;
  }
}
