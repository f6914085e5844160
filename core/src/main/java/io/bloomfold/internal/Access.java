package io.bloomfold.internal;

import static java.util.Objects.requireNonNull;

import io.bloomfold.BloomFilter;
import io.bloomfold.KeyType;
import io.bloomfold.Shape;
import io.bloomfold.internal.table.BlockArray;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** Lets the connectors assemble filters from slices, without making that public API. */
public abstract class Access {
  private static volatile @Nullable Access instance;

  /** Called once, when {@link BloomFilter} is initialized. */
  public static void install(Access access) {
    instance = access;
  }

  public static Access get() {
    try {
      MethodHandles.lookup().ensureInitialized(BloomFilter.class);
    } catch (IllegalAccessException e) {
      throw new AssertionError("BloomFilter is public", e);
    }
    return requireNonNull(instance);
  }

  /** Returns a filter that owns the given blocks. */
  public abstract BloomFilter plain(Shape shape, KeyType keyType, BlockArray bits);
}
