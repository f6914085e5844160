package io.bloomfold.spark.internal.sql;

import static java.util.Objects.requireNonNull;

import io.bloomfold.BloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.Shape;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.FilterBytes;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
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
  private @Nullable Filter filter;

  /** The filter to build. */
  public sealed interface Size extends Serializable {}

  /** A filter of a shape that the query gave. */
  record Fixed(Shape shape) implements Size {}

  /** A filter that fits the keys. */
  record Fitted(double fpp) implements Size {}

  /** The merge of the filters that the rows hold. Such a buffer is given no values. */
  record Merged() implements Size {}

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

  void merge(Filter other) {
    if (filter == null) {
      filter = other;
    } else {
      Access.get().merge(filter, other);
    }
  }

  KeyBuffer merge(KeyBuffer other) {
    Optional.ofNullable(other.filter).ifPresent(this::merge);
    Arrays.stream(other.values, 0, other.count).forEach(this::add);
    return this;
  }

  /** Returns a filter of the keys so far. A window function goes on adding afterwards. */
  @Nullable Filter toFilter() {
    if (size instanceof Fixed fixed) {
      flush(fixed.shape);
    } else if (size instanceof Fitted fitted) {
      dropRepeats();
      Shape shape = Shape.of(count, fitted.fpp);
      requireRoom(shape.sizeInBytes());
      return addValues(BloomFilter.create(shape));
    }
    return filter;
  }

  /** Returns a stored filter, or a zero byte and the values. No filter starts with a zero. */
  byte[] toBytes() {
    if (filter != null) {
      return FilterBytes.of(requireNonNull(toFilter()));
    }
    ByteBuffer bytes = ByteBuffer.allocate(1 + count * Long.BYTES).put((byte) 0);
    bytes.asLongBuffer().put(values, 0, count);
    return bytes.array();
  }

  KeyBuffer read(byte[] bytes) {
    if (bytes[0] != 0) {
      filter = FilterBytes.read(bytes);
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

  private void flush(Shape shape) {
    filter = addValues(filter != null ? filter : BloomFilter.create(shape));
    count = 0;
  }

  private Filter addValues(Filter into) {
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
