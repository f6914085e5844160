package io.bloomfold.spark.internal.sql;

import io.bloomfold.BloomFilter;
import io.bloomfold.KeyType;
import io.bloomfold.Shape;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.FilterBytes;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A group's keys while it is aggregated: their values, until a filter of them would be smaller. So
 * neither many partitions nor many small groups cost a whole filter each.
 */
public final class KeyBuffer {
  /** Spark holds a buffer, and a result, in one array. */
  private static final long MOST_BYTES = 1 << 30;

  /** Values that wait for a filter that exists, so that they are added as a batch. */
  private static final int WAITING = 4096;

  private final Size size;
  private final KeyType keyType;
  private long[] values = new long[4];
  private int count;
  private @Nullable BloomFilter filter;

  /** The filter to build. */
  public sealed interface Size extends Serializable {}

  /** A filter of a shape that the query gave. */
  record Fixed(Shape shape) implements Size {}

  /** A filter that fits the keys. */
  record Fitted(double fpp) implements Size {}

  KeyBuffer(Size size, KeyType keyType) {
    this.size = size;
    this.keyType = keyType;
  }

  void add(long value) {
    if (count == values.length) {
      makeRoom();
    }
    values[count++] = value;
  }

  KeyBuffer merge(KeyBuffer other) {
    if (filter == null) {
      filter = other.filter;
    } else if (other.filter != null) {
      filter.merge(other.filter);
    }
    Arrays.stream(other.values, 0, other.count).forEach(this::add);
    return this;
  }

  /** Returns a filter of the keys so far. A window function goes on adding afterwards. */
  BloomFilter toFilter() {
    if (size instanceof Fixed fixed) {
      return flush(fixed.shape);
    }
    dropRepeats();
    Shape fitted = Shape.of(count, ((Fitted) size).fpp);
    requireRoom(fitted.sizeInBytes());
    return addValues(BloomFilter.create(fitted));
  }

  /** Returns a stored filter, or a zero byte and the values. No filter starts with a zero. */
  byte[] toBytes() {
    if (filter != null) {
      return FilterBytes.of(toFilter());
    }
    ByteBuffer bytes = ByteBuffer.allocate(1 + count * Long.BYTES).put((byte) 0);
    bytes.asLongBuffer().put(values, 0, count);
    return bytes.array();
  }

  KeyBuffer read(byte[] bytes) {
    if (bytes[0] != 0) {
      filter = (BloomFilter) FilterBytes.read(bytes);
    } else {
      count = bytes.length / Long.BYTES;
      values = new long[count + 1];
      ByteBuffer.wrap(bytes).position(1).asLongBuffer().get(values, 0, count);
    }
    return this;
  }

  private void makeRoom() {
    if (!(size instanceof Fixed fixed)) {
      dropRepeats();
    } else if (filter != null || 2L * count * Long.BYTES > fixed.shape.sizeInBytes()) {
      flush(fixed.shape);
      int waiting = (int) Math.min(WAITING, fixed.shape.sizeInBytes() / Long.BYTES);
      values = values.length == waiting ? values : new long[waiting];
    }
    if (count > values.length / 2) {
      requireRoom(2L * values.length * Long.BYTES);
      values = Arrays.copyOf(values, 2 * values.length);
    }
  }

  private BloomFilter flush(Shape shape) {
    filter = addValues(filter != null ? filter : BloomFilter.create(shape));
    count = 0;
    return filter;
  }

  private BloomFilter addValues(BloomFilter into) {
    Access.get().addAll(into, Arrays.copyOf(values, count), keyType);
    return into;
  }

  private void dropRepeats() {
    Arrays.sort(values, 0, count);
    int kept = 0;
    for (int i = 0; i < count; i++) {
      if (i == 0 || values[i] != values[i - 1]) {
        values[kept++] = values[i];
      }
    }
    count = kept;
  }

  static void requireRoom(long bytes) {
    if (bytes > MOST_BYTES) {
      throw new IllegalArgumentException(
          "bloomfold_build would take "
              + bytes
              + " bytes, over its limit of 1 GiB; give expected_keys or a higher rate, or use SparkFilters.bloom");
    }
  }
}
