package io.bloomfold.spark.internal.state;

import io.bloomfold.hadoop.internal.state.Engine;
import io.bloomfold.hadoop.internal.state.MergeTask;
import io.bloomfold.hadoop.internal.state.ShardReport;
import io.bloomfold.hadoop.internal.state.ShardTask;
import io.bloomfold.hadoop.internal.state.keys.StateFiles;
import io.bloomfold.spark.internal.build.MemoryLimits;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shuffle.Serialized;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.scheduler.ExecutorCacheTaskLocation;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.reflect.ClassTag$;

/** Runs a state's tasks on Spark. Each task carries only its own description. */
public final class SparkEngine implements Engine {
  private final JavaSparkContext context;
  private @Nullable StateLocation place;

  /** Where tasks find the state. */
  record StateLocation(Path root, Broadcast<SerializableConfiguration> settings)
      implements Serializable {
    Configuration conf() {
      return settings.value().value();
    }
  }

  public SparkEngine(SparkContext context) {
    this.context = JavaSparkContext.fromSparkContext(context);
  }

  @Override
  public int parallelism() {
    return context.defaultParallelism();
  }

  @Override
  public long taskBytes() {
    return MemoryLimits.shardTaskBytes(context.sc());
  }

  @Override
  public ShardReport merge(List<MergeTask> tasks, StateFiles files) {
    StateLocation at = place(files);
    JavaRDD<ShardReport> reports =
        context
            .parallelize(tasks.stream().map(Serialized::write).toList(), tasks.size())
            .map(task -> Serialized.read(task, MergeTask.class).run(at.root(), at.conf()));
    return ShardReport.sum(Serialized.collect(reports, ShardReport.class));
  }

  StateLocation place(StateFiles files) {
    if (place == null) {
      place =
          new StateLocation(
              files.root(), context.broadcast(new SerializableConfiguration(files.conf())));
    }
    return place;
  }

  /**
   * Returns a partition for each task. Each prefers the executor whose share of the hashes has its
   * range, since that one has the range's pages from earlier runs.
   */
  JavaRDD<byte[]> spread(List<ShardTask> tasks) {
    BlockManager driver = context.sc().env().blockManager();
    List<String> executors =
        Seqs.list(driver.master().getPeers(driver.blockManagerId())).stream()
            .map(peer -> new ExecutorCacheTaskLocation(peer.host(), peer.executorId()).toString())
            .sorted()
            .toList();
    List<Tuple2<byte[], Object>> placed = new ArrayList<>();
    for (ShardTask task : tasks) {
      int executor = (int) ((long) task.range().index() * executors.size() / tasks.size());
      placed.add(
          new Tuple2<>(
              Serialized.write(task),
              Seqs.of(executors.subList(executor, Math.min(executor + 1, executors.size())))));
    }
    return context
        .sc()
        .<byte[]>makeRDD(Seqs.of(anySeq(placed)), ClassTag$.MODULE$.apply(byte[].class))
        .toJavaRDD();
  }

  @SuppressWarnings(
      "unchecked") // The Seq that Spark asks for has another name in each Scala version.
  private static <T> List<T> anySeq(List<Tuple2<byte[], Object>> placed) {
    return (List<T>) placed;
  }
}
