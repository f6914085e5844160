package io.bloomfold.spark.internal.build;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Iterator;
import java.util.stream.IntStream;
import scala.Tuple2;

/** A growing buffer for each destination of a shuffle. Each becomes one record. */
public final class Packs {
  private final ByteBuffer[] packs;
  private final int usualBytes;

  /** Expects about {@code bytes} in all, spread evenly. */
  public Packs(int destinations, int bytes) {
    this.packs = new ByteBuffer[destinations];
    this.usualBytes = bytes / destinations * 9 / 8;
  }

  /** Returns a view of a record, in the byte order that it was written in. */
  public static ByteBuffer wrap(byte[] pack) {
    return ByteBuffer.wrap(pack).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Returns a destination's buffer, with room for this many more bytes. */
  public ByteBuffer withRoom(int to, int bytes) {
    if (packs[to] == null) {
      packs[to] = wrap(new byte[Math.max(bytes, usualBytes)]);
    } else if (packs[to].remaining() < bytes) {
      packs[to] = wrap(new byte[2 * packs[to].position() + bytes]).put(packs[to].flip());
    }
    return packs[to];
  }

  /** Returns the buffers that were used, keyed by destination. */
  public Iterator<Tuple2<Integer, byte[]>> records() {
    return IntStream.range(0, packs.length)
        .filter(to -> packs[to] != null)
        .mapToObj(to -> new Tuple2<>(to, Arrays.copyOf(packs[to].array(), packs[to].position())))
        .iterator();
  }
}
