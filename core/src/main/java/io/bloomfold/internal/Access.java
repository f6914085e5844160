package io.bloomfold.internal;

import static java.util.Objects.requireNonNull;

import io.bloomfold.BloomFilter;
import io.bloomfold.CounterOverflowException;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.OverflowPolicy;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.Shape;
import io.bloomfold.internal.sizing.KeyStats;
import io.bloomfold.internal.table.BlockArray;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lets the connectors assemble filters from values and slices, without making that public API. */
public abstract class Access {
  private static volatile @Nullable Access instance;

  /** Called once, when {@link BloomFilter} is initialized. */
  public static void install(Access access) {
    instance = access;
  }

  public static Access get() {
    try {
      if (instance == null) {
        MethodHandles.lookup().ensureInitialized(BloomFilter.class);
      }
    } catch (IllegalAccessException e) {
      throw new AssertionError("BloomFilter is public", e);
    }
    return requireNonNull(instance);
  }

  /** Returns a filter that owns the given blocks. */
  public abstract BloomFilter plain(Shape shape, KeyType keyType, BlockArray bits);

  /** Returns a filter that owns the given counters. */
  public abstract CountingBloomFilter counting(
      Shape shape, int counterBits, OverflowPolicy policy, KeyType keyType, BlockArray planes);

  public abstract CounterOverflowException overflow(int counterBits);

  /**
   * Returns the shape of a first stage with room for the keys, even if the settings ask for less.
   */
  public abstract Shape firstStage(ScalableBloomFilter.Builder settings, KeyStats keys);

  /** Returns a scalable filter that owns a plain filter of the keys, in the first stage's shape. */
  public abstract ScalableBloomFilter scalable(
      ScalableBloomFilter.Builder settings, KeyStats keys, BloomFilter plain);

  /** Adds keys of the given type by their 64-bit values. */
  public abstract void addAll(Filter filter, long[] values, KeyType keyType);

  /** Reads a stream that holds one filter and nothing else. Errors start with its name. */
  public abstract Filter readWhole(InputStream in, String name) throws IOException;

  /** Returns the type of a key with two or more parts. */
  public abstract KeyType composite(List<KeyType> parts);
}
