package io.bloomfold.spark.internal.probe;

import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.spark.internal.guard.Limits;
import java.io.Serializable;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.LongAccumulator;
import org.jspecify.annotations.Nullable;

/** The small handle that plans and tasks carry in place of a filter's bits. */
public final class Probe implements Serializable {
  private static final long serialVersionUID = 1;

  private final Broadcast<Filter> broadcast;
  private final KeyType keyType;
  private final String description;
  private final @Nullable LongAccumulator tally;

  /** Saves each row the lock in {@code Broadcast.value()}. Every task has its own handle. */
  private transient @Nullable Filter filter;

  private Probe(
      Broadcast<Filter> broadcast,
      KeyType keyType,
      String description,
      @Nullable LongAccumulator tally) {
    this.broadcast = broadcast;
    this.keyType = keyType;
    this.description = description;
    this.tally = tally;
  }

  public static Probe broadcast(SparkContext context, Filter filter) {
    if (!Limits.canBroadcast(context)) {
      throw new IllegalStateException(Limits.UNREGISTERED);
    }
    Broadcast<Filter> broadcast = JavaSparkContext.fromSparkContext(context).broadcast(filter);
    String description =
        "%s(%s bytes, broadcast %s)"
            .formatted(filter.getClass().getSimpleName(), filter.sizeInBytes(), broadcast.id());
    return new Probe(broadcast, filter.keyType(), description, null);
  }

  /** Returns a handle whose tests are the tally's count, and whose hits are its sum. */
  public Probe counting(LongAccumulator tally) {
    return new Probe(broadcast, keyType, description, tally);
  }

  /** Tests a key's value. Generated code calls this. */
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

  KeyType keyType() {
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
