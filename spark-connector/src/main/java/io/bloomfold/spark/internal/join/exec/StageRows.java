package io.bloomfold.spark.internal.join.exec;

import static java.util.Objects.requireNonNull;

import io.bloomfold.spark.internal.shim.Foreign;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.apache.spark.sql.execution.joins.EmptyHashedRelation$;
import org.apache.spark.sql.execution.joins.LongHashedRelation;
import org.apache.spark.sql.execution.joins.UnsafeHashedRelation;
import org.apache.spark.sql.execution.joins.ValueRowWithKeyIndex;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Option;

/** Reads what a finished stage has stored, so that its own input is not read again. */
final class StageRows {
  private StageRows() {}

  /** Returns a broadcast's rows, on the driver. Each is valid until the next is read. */
  static Iterator<InternalRow> of(BroadcastQueryStageExec stage) {
    Object rows = ((Broadcast<?>) requireNonNull(stage.resultOption().get()).get()).value();
    if (rows instanceof InternalRow[] all) {
      return Arrays.asList(all).iterator();
    } else if (rows instanceof UnsafeHashedRelation table) {
      return Seqs.iterator(
          table.asReadOnlyCopy().valuesWithKeyIndex().map(ValueRowWithKeyIndex::getValue));
    } else if (rows instanceof LongHashedRelation shared) {
      LongHashedRelation table = shared.asReadOnlyCopy();
      return Seqs.iterator(table.keys().flatMap(key -> table.get(key.getLong(0))));
    } else if (rows instanceof EmptyHashedRelation$) {
      return Collections.emptyIterator();
    }
    throw new IllegalStateException("cannot read a broadcast " + rows.getClass().getName());
  }

  /** Returns whether Spark itself expects other rows if it computes a shuffle again. */
  static boolean mayDiffer(ShuffleQueryStageExec stage) {
    return new Foreign(stage.shuffle()).call("inputRDD") instanceof RDD<?> rows
        && rows.outputDeterministicLevel().equals(DeterministicLevel.INDETERMINATE());
  }

  /**
   * Returns the rows of a shuffle, in about one partition for each core, or of Comet's broadcast.
   */
  static JavaRDD<InternalRow> of(ExchangeQueryStageExec stage, SparkContext context) {
    RDD<?> stored =
        stage instanceof ShuffleQueryStageExec shuffle
            ? read(shuffle, context)
            : (RDD<?>)
                new Foreign(((BroadcastQueryStageExec) stage).broadcast())
                    .get("executeColumnar", 1)
                    .object();
    return stage.supportsColumnar()
        ? stored.toJavaRDD().flatMap(batch -> ((ColumnarBatch) batch).rowIterator())
        : stored.toJavaRDD().map(row -> (InternalRow) row);
  }

  private static RDD<?> read(ShuffleQueryStageExec stage, SparkContext context) {
    ShuffleExchangeLike shuffle = stage.shuffle();
    if (stage.mapStats().isEmpty()) {
      return JavaSparkContext.fromSparkContext(context).emptyRDD().rdd();
    }
    long all = shuffle.numPartitions();
    int tasks = (int) Math.min(all, context.defaultParallelism());
    return shuffle.getShuffleRDD(
        IntStream.range(0, tasks)
            .mapToObj(
                task ->
                    new CoalescedPartitionSpec(
                        (int) (all * task / tasks),
                        (int) (all * (task + 1) / tasks),
                        Option.empty()))
            .toArray(ShufflePartitionSpec[]::new));
  }
}
