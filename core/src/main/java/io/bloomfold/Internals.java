package io.bloomfold;

import io.bloomfold.internal.Access;
import io.bloomfold.internal.format.Kind;
import io.bloomfold.internal.format.StreamReader;
import io.bloomfold.internal.sizing.KeyStats;
import io.bloomfold.internal.table.BlockArray;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Implements {@link Access}, which finds this class by its name. */
final class Internals implements Access {
  @Override
  public Kind kindOf(Filter filter) {
    return Stream.of(Kind.values())
        .filter(kind -> FilterReader.classOf(kind).isInstance(filter))
        .findAny()
        .orElseThrow();
  }

  @Override
  public void merge(Filter into, Filter from) {
    if (into.getClass() != from.getClass()) {
      throw new IllegalArgumentException(
          "cannot merge: kinds differ (" + kindOf(into) + " and " + kindOf(from) + ")");
    }
    // Java 17 checks that a switch covers every kind only if it is an expression.
    Runnable merge =
        switch (kindOf(into)) {
          case PLAIN -> () -> ((BloomFilter) into).merge((BloomFilter) from);
          case COUNTING -> () -> ((CountingBloomFilter) into).merge((CountingBloomFilter) from);
          case SCALABLE -> () -> ((ScalableBloomFilter) into).merge((ScalableBloomFilter) from);
          case BITMAP -> () -> ((BitmapFilter) into).merge((BitmapFilter) from);
          case CONCURRENT ->
              () -> ((ConcurrentBloomFilter) into).merge((ConcurrentBloomFilter) from);
        };
    merge.run();
  }

  @Override
  public void add(Filter into, Filter built) {
    if (into instanceof ConcurrentBloomFilter shared) {
      shared.merge((BloomFilter) built);
    } else {
      merge(into, built);
    }
  }

  @Override
  public boolean subtract(CountingBloomFilter from, CountingBloomFilter built) {
    return from.subtract(built);
  }

  @Override
  public void grow(
      ScalableBloomFilter filter, KeyStats all, long fresh, Function<Shape, BloomFilter> build) {
    filter.addBuilt(all.distinct(), fresh, build);
  }

  @Override
  public Filter assemble(
      Shape shape, int width, OverflowPolicy policy, KeyType keyType, BlockArray array) {
    return width == 1
        ? new BloomFilter(shape, keyType, array)
        : new CountingBloomFilter(shape, width, policy, keyType, array);
  }

  @Override
  public CounterOverflowException overflow(int counterBits) {
    return new CounterOverflowException(counterBits);
  }

  @Override
  public Shape firstStage(ScalableBloomFilter.Builder settings, KeyStats keys) {
    return settings.growth(keys.distinctBound()).nextShape(List.of(), 1);
  }

  @Override
  public ScalableBloomFilter scalable(
      ScalableBloomFilter.Builder settings, KeyStats keys, BloomFilter plain) {
    Growth growth = settings.growth(keys.distinctBound());
    Stage stage = new Stage(plain.shape(), plain.table.array(), keys.distinctBound());
    return new ScalableBloomFilter(growth, plain.keyType(), keys.distinct(), List.of(stage));
  }

  @Override
  public void addAll(Filter filter, long[] values, KeyType keyType) {
    if (filter instanceof BitmapFilter bitmap) {
      bitmap.addAll(values);
    } else {
      ((HashedFilter) filter).insertAll(KeyBatches.of(values), keyType);
    }
  }

  @Override
  public void addHashes(ScalableBloomFilter filter, long[] hashes, int count, boolean[] found) {
    KeyBatches.of(hashes)
        .first(count)
        .forEach(
            (batch, done) -> {
              filter.insert(batch, KeyType.BYTES);
              System.arraycopy(batch.found, 0, found, done, batch.size);
            });
  }

  @Override
  public Filter readWhole(InputStream in, String name) throws IOException {
    return FilterReader.readWhole(name, new StreamReader(in), Filter.class);
  }

  @Override
  public KeyType composite(List<KeyType> fields) {
    return KeyType.composite(fields);
  }

  @Override
  public List<KeyType> fieldsOf(KeyType key) {
    return key.fields();
  }
}
