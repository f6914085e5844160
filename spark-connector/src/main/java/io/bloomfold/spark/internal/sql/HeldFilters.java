package io.bloomfold.spark.internal.sql;

import io.bloomfold.Filter;
import io.bloomfold.spark.internal.probe.Probe;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * The filters that Python programs know by a name. Each is held until it is released, or its
 * session is gone. A name cannot be guessed, and is valid in a stream's copy of the session too.
 */
public final class HeldFilters {
  static final String PREFIX = "bloomfold-filter:";

  private static final Map<SparkSession, Map<String, Held>> BY_SESSION = new WeakHashMap<>();

  private static final class Held {
    final Filter filter;
    @Nullable Probe broadcast;

    Held(Filter filter) {
      this.filter = filter;
    }
  }

  private HeldFilters() {}

  /** Returns the name of a filter, which must not change any more. */
  public static synchronized String hold(SparkSession spark, Filter filter) {
    String name = PREFIX + UUID.randomUUID();
    BY_SESSION.computeIfAbsent(spark, first -> new HashMap<>()).put(name, new Held(filter));
    return name;
  }

  public static synchronized Filter get(String name) {
    return find(name).filter;
  }

  public static synchronized void release(String name) {
    for (Map<String, Held> filters : BY_SESSION.values()) {
      Held held = filters.remove(name);
      if (held != null && held.broadcast != null) {
        // A query that has been planned still has the handle, and may run later.
        held.broadcast.leaveExecutors();
      }
    }
  }

  static synchronized Probe broadcast(String name) {
    Held held = find(name);
    if (held.broadcast == null) {
      held.broadcast = Probe.broadcast(SparkSession.active().sparkContext(), held.filter);
    }
    return held.broadcast;
  }

  private static Held find(String name) {
    return BY_SESSION.values().stream()
        .flatMap(filters -> Stream.ofNullable(filters.get(name)))
        .findAny()
        .orElseThrow(
            () -> new IllegalArgumentException("the filter is closed, or its session has ended"));
  }
}
