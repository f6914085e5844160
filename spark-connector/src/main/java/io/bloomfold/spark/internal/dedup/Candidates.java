package io.bloomfold.spark.internal.dedup;

import io.bloomfold.KeyType;
import io.bloomfold.internal.sizing.KeyStats;
import io.bloomfold.spark.internal.build.JoinSizing;
import io.bloomfold.spark.internal.build.KeyRdd;
import io.bloomfold.spark.internal.build.MemoryLimits;
import io.bloomfold.spark.internal.probe.Probe;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.storage.StorageLevel;

/** Finds the key rows of a history that a filter of the batch lets through. */
final class Candidates {
  private Candidates() {}

  /** Returns their pages, cached. A filter that is too large to broadcast lets all rows through. */
  static JavaRDD<byte[]> of(JavaRDD<InternalRow> history, JavaRDD<long[]> batch, KeyStats stats) {
    SparkContext context = batch.context();
    // The filter sees every row of the history, so its few mistakes add up.
    Probe filter =
        JoinSizing.shape(stats.distinctBound(), Suspects.FPP, MemoryLimits.broadcastBytes(context))
            .map(shape -> Probe.broadcast(context, new KeyRdd(batch, KeyType.INTEGER).plain(shape)))
            .orElse(null);
    return KeyPage.cached(
        history
            .filter(
                row ->
                    !row.isNullAt(RowLayout.HASH)
                        && (filter == null || filter.test(row.getLong(RowLayout.HASH))))
            .mapPartitions(own -> KeyPage.write(own, RowLayout.IN_HISTORY)),
        StorageLevel.MEMORY_AND_DISK());
  }
}
