package io.bloomfold.spark.internal.lines;

import io.bloomfold.hadoop.internal.files.InputFiles;
import io.bloomfold.hadoop.internal.files.LineSplit;
import io.bloomfold.hadoop.internal.files.StagedOutput;
import io.bloomfold.spark.internal.dedup.Distinct;
import java.io.IOException;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;

/** The counts of a finished {@code bloomfold dedup} of line files. */
public record LineDedup(long rowsIn, long rowsOut, long skippedShuffle) {
  private static final String SHUFFLE_PARTITIONS = "spark.sql.shuffle.partitions";

  /** Writes each distinct line of the input to the output's draft. */
  public static LineDedup run(SparkSession spark, InputFiles input, StagedOutput output)
      throws IOException {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    List<List<LineSplit>> tasks = LineSplit.plan(input, context.defaultParallelism());
    if (!context.getConf().contains(SHUFFLE_PARTITIONS)) {
      // Spark's fixed 200 would be too many for a small input and too few for a large one.
      spark
          .conf()
          .set(SHUFFLE_PARTITIONS, Math.max(tasks.size(), 2L * context.defaultParallelism()));
    }
    Broadcast<SerializableConfiguration> conf =
        context.broadcast(new SerializableConfiguration(context.hadoopConfiguration()));
    Distinct<Row> distinct =
        Distinct.ofRepeatable(LineSource.read(spark, tasks, conf), List.of(LineSource.COLUMN));
    long rowsOut = LineSink.write(distinct.rows(), output, conf);
    return new LineDedup(distinct.keyedRows(), rowsOut, distinct.skippedRows());
  }
}
