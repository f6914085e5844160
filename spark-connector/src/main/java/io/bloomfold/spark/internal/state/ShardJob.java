package io.bloomfold.spark.internal.state;

import io.bloomfold.hadoop.internal.state.HashRange;
import io.bloomfold.hadoop.internal.state.KeyFile;
import io.bloomfold.hadoop.internal.state.KeyTable;
import io.bloomfold.hadoop.internal.state.ShardFiles;
import io.bloomfold.hadoop.internal.state.State;
import io.bloomfold.hadoop.internal.state.StateStore;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shuffle.ShuffleBuffers;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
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
    return new ShardJob(
        store.root().toUri(), directory, state, layout, Plans.broadcastConf(context, store.conf()));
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
    List<Tuple2<Integer, byte[]>> answers = answers(keys, newKeys);
    answers.add(new Tuple2<>(partitions, Json.write(task.report(newKeys))));
    return answers.iterator();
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

  private static List<Tuple2<Integer, byte[]>> answers(KeyTable keys, int[] newKeys) {
    IntUnaryOperator partitionOf = key -> (int) (keys.origin(key) >>> Integer.SIZE);
    int[] counts = new int[Arrays.stream(newKeys).map(partitionOf).max().orElse(0) + 1];
    Arrays.stream(newKeys).forEach(key -> counts[partitionOf.applyAsInt(key)]++);
    ByteBuffer[] numbers = new ByteBuffer[counts.length];
    List<Tuple2<Integer, byte[]>> answers = new ArrayList<>();
    for (int key : newKeys) {
      int partition = partitionOf.applyAsInt(key);
      if (numbers[partition] == null) {
        numbers[partition] = ShuffleBuffers.wrap(new byte[counts[partition] * Integer.BYTES]);
        answers.add(new Tuple2<>(partition, numbers[partition].array()));
      }
      numbers[partition].putInt((int) keys.origin(key));
    }
    return answers;
  }
}
