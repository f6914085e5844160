package io.bloomfold.spark.internal.dedup;

import io.bloomfold.KeyType;
import io.bloomfold.internal.sizing.KeyStats;
import io.bloomfold.spark.internal.build.JoinSizing;
import io.bloomfold.spark.internal.build.KeyRdd;
import io.bloomfold.spark.internal.build.MemoryLimits;
import io.bloomfold.spark.internal.build.Values;
import io.bloomfold.spark.internal.probe.Probe;
import java.util.Optional;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;

/**
 * The key rows of a history that a filter of the batch lets through, if there is a history. They
 * stay on the executors until this is closed.
 */
final class Candidates implements AutoCloseable {
  private final RowLayout keys;
  private final Optional<JavaRDD<byte[]>> pages;
  private final long count;

  /** Reads the history. A filter that is too large to broadcast lets all of it through. */
  Candidates(
      Optional<JavaRDD<InternalRow>> history,
      JavaRDD<byte[]> batch,
      KeyStats stats,
      RowLayout keys) {
    this.keys = keys;
    this.pages =
        history.map(
            rows ->
                KeyPage.cached(
                    passing(rows, filter(KeyPage.hashes(batch), stats))
                        .mapPartitions(own -> KeyPage.write(own, RowLayout.IN_HISTORY, false)),
                    StorageLevel.MEMORY_AND_DISK()));
    this.count = pages.map(own -> Values.count(KeyPage.hashes(own))).orElse(0L);
  }

  private static @Nullable Probe filter(JavaRDD<long[]> hashes, KeyStats stats) {
    SparkContext context = hashes.context();
    // The filter sees every row of the history, so its few mistakes add up.
    return JoinSizing.shape(
            stats.distinctBound(), Suspects.FPP, MemoryLimits.broadcastBytes(context))
        .filter(shape -> Probe.canBroadcast(context))
        .map(shape -> Probe.broadcast(context, new KeyRdd(hashes, KeyType.INTEGER).plain(shape)))
        .orElse(null);
  }

  private static JavaRDD<InternalRow> passing(JavaRDD<InternalRow> rows, @Nullable Probe filter) {
    return rows.filter(
        row ->
            !row.isNullAt(RowLayout.HASH)
                && (filter == null || filter.test(row.getLong(RowLayout.HASH))));
  }

  long count() {
    return count;
  }

  /** Returns the batch's partitions, followed by the candidates'. */
  JavaRDD<byte[]> after(JavaRDD<byte[]> batch) {
    return pages.map(batch::union).orElse(batch);
  }

  /** Does the same for whole rows. */
  JavaRDD<InternalRow> after(JavaRDD<InternalRow> batch, RowLayout whole) {
    return pages
        .map(own -> batch.union(whole.fit(KeyPage.rows(own, keys), keys.width())))
        .orElse(batch);
  }

  @Override
  public void close() {
    pages.ifPresent(own -> own.unpersist(false));
  }
}
