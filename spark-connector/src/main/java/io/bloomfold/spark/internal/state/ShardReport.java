package io.bloomfold.spark.internal.state;

import io.bloomfold.hadoop.internal.state.State.FilterStage;
import io.bloomfold.hadoop.internal.state.State.KeySet;
import io.bloomfold.hadoop.internal.state.State.ShardFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What tasks wrote and counted.
 *
 * @param filters the new files of the filter's last stage, by shard
 * @param added the keys that those took
 * @param keyFiles the new key files, by task
 */
record ShardReport(
    Map<Integer, ShardFile> filters,
    long added,
    Map<Integer, ShardFile> keyFiles,
    long distinctKeys,
    long newKeys,
    long newKeyBytes) {
  static ShardReport sum(List<byte[]> encoded) throws IOException {
    ShardReport sum = new ShardReport(new HashMap<>(), 0, new HashMap<>(), 0, 0, 0);
    for (ShardReport next : Json.read(encoded, ShardReport.class)) {
      sum.filters.putAll(next.filters);
      sum.keyFiles.putAll(next.keyFiles);
      sum =
          new ShardReport(
              sum.filters,
              sum.added + next.added,
              sum.keyFiles,
              sum.distinctKeys + next.distinctKeys,
              sum.newKeys + next.newKeys,
              sum.newKeyBytes + next.newKeyBytes);
    }
    return sum;
  }

  /** Returns the filter's stages after the job, without a new one that took no key. */
  List<FilterStage> stages(Layout layout) {
    FilterStage open = layout.open();
    Map<Integer, ShardFile> shards = new HashMap<>(open.shards());
    shards.putAll(filters);
    List<FilterStage> stages =
        new ArrayList<>(layout.stages().subList(0, layout.stages().size() - 1));
    if (!shards.isEmpty()) {
      stages.add(
          new FilterStage(
              open.bits(),
              open.capacity(),
              open.blocks(),
              open.rounds(),
              open.keys() + added,
              shards));
    }
    return stages;
  }

  /** Returns the key set that the job wrote, if there is one. */
  List<KeySet> keySets(Layout layout, List<Integer> runs) {
    return keyFiles.isEmpty()
        ? List.of()
        : List.of(new KeySet(layout.bits(), runs, newKeys, newKeyBytes, keyFiles));
  }
}
