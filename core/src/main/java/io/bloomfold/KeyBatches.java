package io.bloomfold;

import io.bloomfold.internal.table.Batch;
import java.util.Arrays;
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
    return new KeyBatches(
        requireNoNull(keys),
        (batch, from) -> {
          for (int i = 0; i < batch.size; i++) {
            batch.values[i] = KeyHash.of(keys[from + i]);
          }
        });
  }

  static KeyBatches of(byte[][] keys) {
    return new KeyBatches(requireNoNull(keys), (batch, from) -> hash(keys, from, batch));
  }

  /** Loads both ends of every key first, so that the keys' own cache misses overlap too. */
  private static void hash(byte[][] keys, int from, Batch batch) {
    long[] values = batch.values;
    int count = batch.size;
    long sum = 0;
    for (int i = 0; i < count; i++) {
      byte[] key = keys[from + i];
      sum += key.length == 0 ? 0 : key[key.length - 1];
    }
    batch.touched += sum;
    for (int i = 0; i < count; i++) {
      values[i] = KeyHash.of(keys[from + i]);
    }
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
  private static int requireNoNull(Object[] keys) {
    int missing = Arrays.asList(keys).indexOf(null);
    if (missing >= 0) {
      throw new NullPointerException("key " + missing + " of the batch is null");
    }
    return keys.length;
  }
}
