package io.bloomfold.internal;

import io.bloomfold.BloomFilter;
import io.bloomfold.CounterOverflowException;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.OverflowPolicy;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.Shape;
import io.bloomfold.internal.format.Kind;
import io.bloomfold.internal.sizing.KeyStats;
import io.bloomfold.internal.table.BlockArray;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.util.List;
import java.util.function.Function;

/**
 * What the other modules need of filters beyond the public API: to assemble one from values and
 * slices, and to change one whose kind they do not know.
 */
public interface Access {
  Access INSTANCE = load();

  static Access get() {
    return INSTANCE;
  }

  /** The implementation needs the filters' package, where a public class would be public API. */
  private static Access load() {
    try {
      Constructor<?> constructor = Class.forName("io.bloomfold.Internals").getDeclaredConstructor();
      constructor.setAccessible(true);
      return (Access) constructor.newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("io.bloomfold.Internals is missing from this jar", e);
    }
  }

  Kind kindOf(Filter filter);

  /** Merges one filter into another of the same kind. */
  void merge(Filter into, Filter from);

  /** Adds a filter that was built by the recipe of another, or a bitmap to a bitmap. */
  void add(Filter into, Filter built);

  /**
   * Takes away the counts of a filter that was built by this one's recipe. Stuck counters stay.
   *
   * @return false, with nothing changed, if a counter would go below zero
   */
  boolean subtract(CountingBloomFilter from, CountingBloomFilter built);

  /**
   * Adds keys to the last stage if it has room for all, and otherwise as one new stage.
   *
   * @param fresh at least the number of distinct keys that the filter does not find yet
   * @param build makes a plain filter of those
   */
  void grow(
      ScalableBloomFilter filter, KeyStats all, long fresh, Function<Shape, BloomFilter> build);

  /**
   * Returns a filter that owns the given blocks.
   *
   * @param width 1 for a plain filter's bits, or the width of a counting filter's counters
   */
  Filter assemble(Shape shape, int width, OverflowPolicy policy, KeyType keyType, BlockArray array);

  CounterOverflowException overflow(int counterBits);

  /**
   * Returns the shape of a first stage with room for the keys, even if the settings ask for less.
   */
  Shape firstStage(ScalableBloomFilter.Builder settings, KeyStats keys);

  /** Returns a scalable filter that owns a plain filter of the keys, in the first stage's shape. */
  ScalableBloomFilter scalable(
      ScalableBloomFilter.Builder settings, KeyStats keys, BloomFilter plain);

  /** Adds keys of the given type by their 64-bit values. */
  void addAll(Filter filter, long[] values, KeyType keyType);

  /** Adds some keys by their hashes, in order, and answers whether each was found before. */
  void addHashes(ScalableBloomFilter filter, long[] hashes, int count, boolean[] found);

  /** Reads a stream that holds one filter and nothing else. Errors start with its name. */
  Filter readWhole(InputStream in, String name) throws IOException;

  /** Returns the type of a key with two or more fields. */
  KeyType composite(List<KeyType> fields);

  /** Returns the types of a key's fields, as far as they are recorded. */
  List<KeyType> fieldsOf(KeyType key);
}
