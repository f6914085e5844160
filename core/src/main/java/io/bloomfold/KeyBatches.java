package io.bloomfold;

import io.bloomfold.internal.table.Batch;
import java.util.Arrays;
import java.util.function.IntToLongFunction;
import java.util.function.ObjIntConsumer;

/**
 * A caller's array of keys, handed on as batches of their values.
 *
 * @param fill fills a batch with the values from an index on
 */
record KeyBatches(int size, ObjIntConsumer<Batch> fill) {
  static KeyBatches of(long[] values) {
    return new KeyBatches(
        values.length,
        (batch, from) -> System.arraycopy(values, from, batch.values, 0, batch.size));
  }

  static KeyBatches of(CharSequence[] keys) {
    return hashing(keys, i -> KeyHash.of(keys[i]));
  }

  static KeyBatches of(byte[][] keys) {
    return hashing(keys, i -> KeyHash.of(keys[i]));
  }

  static void requireRoom(int keys, boolean[] out) {
    if (out.length < keys) {
      throw new IllegalArgumentException(
          "out has room for " + out.length + " answers, but there are " + keys + " keys");
    }
  }

  KeyBatches first(int count) {
    return new KeyBatches(count, fill);
  }

  /** Gives the action each batch, and the number of keys before it. */
  void forEach(ObjIntConsumer<Batch> action) {
    Batch batch = new Batch(size);
    for (int done = 0; done < size; done += batch.size) {
      batch.size = Math.min(Batch.CAPACITY, size - done);
      fill.accept(batch, done);
      action.accept(batch, done);
    }
  }

  /** Refuses a null key at once, so that it cannot stop a batch halfway. */
  private static KeyBatches hashing(Object[] keys, IntToLongFunction hashAt) {
    int missing = Arrays.asList(keys).indexOf(null);
    if (missing >= 0) {
      throw new NullPointerException("key " + missing + " of the batch is null");
    }
    return new KeyBatches(
        keys.length,
        (batch, from) -> {
          for (int i = 0; i < batch.size; i++) {
            batch.values[i] = hashAt.applyAsLong(from + i);
          }
        });
  }
}
