package io.bloomfold.spark.internal.state;

import io.bloomfold.hadoop.internal.state.HashRange;
import io.bloomfold.hadoop.internal.state.KeyFile;
import io.bloomfold.hadoop.internal.state.KeyTable;
import io.bloomfold.hadoop.internal.state.ShardFiles;
import io.bloomfold.hadoop.internal.state.State;
import io.bloomfold.hadoop.internal.state.StateStore;
import io.bloomfold.spark.internal.shuffle.ShuffleBuffers;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;
import scala.Tuple2;

/** What every task of a job on a state needs. */
record ShardJob(
    URI root,
    String directory,
    State state,
    Layout layout,
    Broadcast<SerializableConfiguration> conf)
    implements Serializable {
  static ShardJob of(
      SparkContext context, StateStore store, String directory, State state, Layout layout) {
    Broadcast<SerializableConfiguration> conf =
        JavaSparkContext.fromSparkContext(context)
            .broadcast(new SerializableConfiguration(store.conf()));
    return new ShardJob(store.root().toUri(), directory, state, layout, conf);
  }

  /**
   * Decides about a run's keys in one range. It answers each partition of the batch with the
   * numbers of its rows to keep, and sends its report to one more partition after those. Of the
   * rows with one key the first is kept, so that every attempt of this task gives the same answers.
   */
  Iterator<Tuple2<Integer, byte[]>> decide(int index, Iterator<byte[]> chunks, int partitions)
      throws IOException {
    KeyTable keys = new KeyTable();
    chunks.forEachRemaining(chunk -> Entries.readInto(keys, chunk));
    ShardTask task = new ShardTask(files(), new HashRange(layout.bits(), index), keys);
    task.updateFilters(layout);
    if (state.settings().exact()) {
      task.checkExactly(state);
    }
    int[] newKeys = task.newKeys();
    if (state.settings().exact()) {
      task.writeKeys(newKeys, key -> state.nextRun());
    }
    ShuffleBuffers answers = new ShuffleBuffers(partitions + 1, newKeys.length * Integer.BYTES);
    for (int key : newKeys) {
      long origin = keys.origin(key);
      answers.withRoom((int) (origin >>> Integer.SIZE), Integer.BYTES).putInt((int) origin);
    }
    byte[] report = Json.write(task.report(newKeys));
    answers.withRoom(partitions, report.length).put(report);
    return answers.records();
  }

  /** Makes a new filter, and perhaps a new key file, from the stored keys in one range. */
  byte[] rebuild(int index, boolean rewriteKeys) throws IOException {
    HashRange range = new HashRange(layout.bits(), index);
    KeyTable keys = new KeyTable();
    Set<Integer> runs = state.runIds();
    for (Map.Entry<HashRange, State.ShardFile> shard : state.keyFilesIn(range)) {
      try (KeyFile file = new KeyFile(files(), shard.getValue(), runs)) {
        file.readInto(keys, range);
      }
    }
    ShardTask task = new ShardTask(files(), range, keys);
    task.updateFilters(layout);
    int[] all = task.newKeys();
    if (rewriteKeys) {
      task.writeKeys(all, key -> (int) keys.origin(key));
    }
    return Json.write(task.report(all));
  }

  private ShardFiles files() {
    return new ShardFiles(
        new Path(root), directory, TaskContext.get().taskAttemptId(), conf.value().value());
  }
}
