package io.bloomfold.spark.internal.probe;

import io.bloomfold.BloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.LongAccumulator;
import org.jspecify.annotations.Nullable;

/** The small handle that plans and tasks carry in place of a filter's bits. */
public final class Probe implements Lookup, SentKeys {
  private static final long serialVersionUID = 1;

  /** Why {@link #canBroadcast} is false. */
  public static final String UNREGISTERED =
      "Kryo requires registration; add io.bloomfold.spark.BloomfoldKryoRegistrator to"
          + " spark.kryo.registrator";

  private final Broadcast<Filter> broadcast;
  private final KeyType keyType;
  private final String description;
  private final @Nullable LongAccumulator tally;

  /** Saves each row the lock in {@code Broadcast.value()}. Every task has its own handle. */
  private transient @Nullable Filter filter;

  private Probe(SparkContext context, Filter filter) {
    this.broadcast = JavaSparkContext.fromSparkContext(context).broadcast(filter);
    this.keyType = filter.keyType();
    this.description =
        "%s(%s bytes, broadcast %s)"
            .formatted(filter.getClass().getSimpleName(), filter.sizeInBytes(), broadcast.id());
    this.tally = null;
  }

  private Probe(Probe other, @Nullable LongAccumulator tally) {
    this.broadcast = other.broadcast;
    this.keyType = other.keyType;
    this.description = other.description;
    this.tally = tally;
  }

  /** Returns false if Kryo demands registration and does not know Bloomfold's classes. */
  public static boolean canBroadcast(SparkContext context) {
    try {
      context
          .env()
          .serializer()
          .newInstance()
          .serialize(
              BloomFilter.create(1, 0.5), scala.reflect.ClassTag.<Filter>apply(Filter.class));
      return true;
    } catch (IllegalArgumentException unregistered) {
      return false;
    }
  }

  public static Probe broadcast(SparkContext context, Filter filter) {
    if (!canBroadcast(context)) {
      throw new IllegalStateException(UNREGISTERED);
    }
    return new Probe(context, filter);
  }

  /** Returns a handle whose tests are the tally's count, and whose hits are its sum. */
  public Probe counting(LongAccumulator tally) {
    return new Probe(this, tally);
  }

  @Override
  public KeySet load() {
    return KeySet.of(filter());
  }

  @Override
  public long bytes() {
    return filter().sizeInBytes();
  }

  @Override
  public boolean test(long value) {
    boolean found = filter().mightContain(value);
    if (tally != null) {
      tally.add(found ? 1L : 0L);
    }
    return found;
  }

  public Filter filter() {
    Filter loaded = filter;
    if (loaded == null) {
      loaded = broadcast.value();
      filter = loaded;
    }
    return loaded;
  }

  @Override
  public KeyType keyType() {
    return keyType;
  }

  /** Frees the filter on the driver and on every executor. */
  public synchronized void destroy() {
    filter = null;
    if (broadcast.isValid()) {
      broadcast.destroy();
    }
  }

  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof Probe other
        && broadcast.id() == other.broadcast.id()
        && (tally == null
            ? other.tally == null
            : other.tally != null && tally.id() == other.tally.id());
  }

  @Override
  public int hashCode() {
    return Long.hashCode(broadcast.id());
  }

  @Override
  public String toString() {
    return description;
  }
}
