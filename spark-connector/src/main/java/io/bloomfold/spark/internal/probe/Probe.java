package io.bloomfold.spark.internal.probe;

import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.internal.Access;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;

/** The small handle that plans and tasks carry in place of a filter's bits. */
public final class Probe implements KeyLookup {
  private static final long serialVersionUID = 1;

  private final Broadcast<Filter> broadcast;
  private final KeyType keyType;
  private final String description;

  /** Saves each row the lock in {@code Broadcast.value()}. Every task has its own handle. */
  private transient @Nullable Filter filter;

  private Probe(SparkContext context, Filter filter) {
    this.broadcast = JavaSparkContext.fromSparkContext(context).broadcast(filter);
    this.keyType = filter.keyType();
    this.description =
        "%s filter (%s bytes, broadcast %s)"
            .formatted(Access.get().kindOf(filter), filter.sizeInBytes(), broadcast.id());
  }

  public static Probe broadcast(SparkContext context, Filter filter) {
    try {
      return new Probe(context, filter);
    } catch (IllegalArgumentException e) {
      if (!context.getConf().getBoolean("spark.kryo.registrationRequired", false)) {
        throw e;
      }
      throw new IllegalStateException(
          "Kryo requires registration; add io.bloomfold.spark.BloomfoldKryoRegistrator to spark.kryo.registrator",
          e);
    }
  }

  @Override
  public boolean test(long value) {
    return filter().mightContain(value);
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

  /** Frees the executors' copies. Spark frees the driver's once nothing refers to it. */
  public void leaveExecutors() {
    broadcast.unpersist(false);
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
    return object instanceof Probe other && broadcast.id() == other.broadcast.id();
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
