package io.bloomfold.spark.internal.sql;

import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.internal.AbsentKeys;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.FilterBytes;
import io.bloomfold.internal.build.Assembly;
import io.bloomfold.internal.build.FilterSpec;
import io.bloomfold.internal.build.Recipe;
import io.bloomfold.internal.format.Kind;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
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

  private final @Nullable FilterSpec spec;
  private final KeyType keyType;
  private long[] values = new long[4];
  private int count;

  /** The filter that the values may be turned into, where its shape is known. */
  private @Nullable Recipe recipe;

  private @Nullable Filter filter;

  /** Starts a buffer for a new filter, or, without a spec, for merges or changes of filters. */
  KeyBuffer(@Nullable FilterSpec spec, KeyType keyType) {
    this.spec = spec;
    this.keyType = keyType;
  }

  /** Says which filter the keys are for. It must come before any value. */
  KeyBuffer like(@Nullable Recipe known) {
    recipe = recipe == null ? known : recipe;
    return this;
  }

  boolean isEmpty() {
    return count == 0 && filter == null;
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
    like(other.recipe);
    Optional.ofNullable(other.filter).ifPresent(this::merge);
    Arrays.stream(other.values, 0, other.count).forEach(this::add);
    return this;
  }

  /** Returns a filter of the keys so far. A window function goes on adding afterwards. */
  @Nullable Filter toFilter() {
    if (spec == null) {
      return filter;
    } else if (recipe != null && spec.kind() != Kind.CONCURRENT) {
      return flush(recipe);
    }
    Filter made = spec.create(recipe == null ? compact() : 0);
    requireRoom(made.sizeInBytes());
    addTo(made);
    return made;
  }

  void addTo(Filter target) {
    if (recipe == null) {
      // What a scalable filter holds depends on the order of its keys.
      compact();
    }
    Optional.ofNullable(filter).ifPresent(more -> Access.get().add(target, more));
    addValues(target);
  }

  void removeFrom(CountingBloomFilter target) {
    Filter gone = flush(Recipe.of(target).orElseThrow());
    if (!Access.get().subtract(target, (CountingBloomFilter) gone)) {
      throw new AbsentKeys(
          "some", "list each key once, and only those that pass bloomfold_might_contain");
    }
  }

  /**
   * Returns a stored filter, or else a zero byte, any recipe that the reader cannot know, and the
   * values. No filter starts with a zero.
   */
  byte[] toBytes() {
    if (filter != null) {
      return FilterBytes.of(recipe == null || count == 0 ? filter : flush(recipe));
    }
    long[] head = spec == null && recipe != null ? recipe.toLongs() : new long[0];
    ByteBuffer bytes = ByteBuffer.allocate(2 + (head.length + count) * Long.BYTES);
    bytes.put((byte) 0).put((byte) head.length).asLongBuffer().put(head).put(values, 0, count);
    return bytes.array();
  }

  KeyBuffer read(byte[] bytes) {
    if (bytes[0] != 0) {
      filter = FilterBytes.read(bytes);
      return like(Recipe.of(filter).orElse(null));
    }
    LongBuffer rest = ByteBuffer.wrap(bytes).position(2).asLongBuffer();
    long[] head = new long[bytes[1]];
    count = rest.get(head).remaining();
    values = new long[count + 1];
    rest.get(values, 0, count);
    return like(head.length == 0 ? null : Recipe.ofLongs(head));
  }

  private void makeRoom() {
    if (recipe != null) {
      if (filter != null || 2L * count * Long.BYTES > recipe.storedBytes()) {
        flush(recipe);
        int waiting = (int) Math.min(WAITING, recipe.storedBytes() / Long.BYTES);
        values = values.length == waiting ? values : new long[waiting];
      }
    } else if (!countsRepeats()) {
      compact();
    }
    if (count > values.length / 2) {
      requireRoom(2L * values.length * Long.BYTES);
      values = Arrays.copyOf(values, 2 * values.length);
    }
  }

  private Filter flush(Recipe known) {
    filter = addValues(filter != null ? filter : new Assembly(known).finish(keyType));
    count = 0;
    return filter;
  }

  private Filter addValues(Filter into) {
    Access.get().addAll(into, Arrays.copyOf(values, count), keyType);
    return into;
  }

  private boolean countsRepeats() {
    return spec != null && spec.kind() == Kind.COUNTING;
  }

  /** Sorts the values, drops the repeats unless they count, and returns how many are distinct. */
  private int compact() {
    Arrays.sort(values, 0, count);
    int distinct = 0;
    int kept = 0;
    for (int i = 0; i < count; i++) {
      boolean first = i == 0 || values[i] != values[i - 1];
      distinct += first ? 1 : 0;
      if (first || countsRepeats()) {
        values[kept++] = values[i];
      }
    }
    count = kept;
    return distinct;
  }

  static void requireRoom(long bytes) {
    if (bytes > MOST_BYTES) {
      throw new IllegalArgumentException(
          "a filter in SQL, or its keys, would take "
              + bytes
              + " bytes, over the limit of 1 GiB; give expected_keys or a higher rate, or build it from Java or Python");
    }
  }
}
