package io.bloomfold.spark.internal.history;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.bloomfold.spark.internal.state.State.KeySet;
import io.bloomfold.spark.internal.state.State.Part;
import io.bloomfold.spark.internal.state.State.Stage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What tasks wrote and counted. It reaches the driver as JSON, which needs no Kryo registration.
 *
 * @param filters the new parts of the open stage, by shard
 * @param added the keys that those took
 * @param keyFiles the new key files, by task
 */
record ShardReport(
    Map<Integer, Part> filters,
    long added,
    Map<Integer, Part> keyFiles,
    long distinctKeys,
    long newKeys,
    long newKeyBytes) {
  private static final ObjectMapper JSON = new ObjectMapper();

  static ShardReport sum(List<byte[]> encoded) throws IOException {
    ShardReport sum = new ShardReport(new HashMap<>(), 0, new HashMap<>(), 0, 0, 0);
    for (byte[] bytes : encoded) {
      ShardReport next = JSON.readValue(bytes, ShardReport.class);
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

  byte[] toBytes() throws IOException {
    return JSON.writeValueAsBytes(this);
  }

  /** Returns the stages after the job. One that was opened in vain is left out. */
  List<Stage> stages(Layout layout) {
    Stage open = layout.open();
    Map<Integer, Part> shards = new HashMap<>(open.shards());
    shards.putAll(filters);
    List<Stage> stages = new ArrayList<>(layout.stages().subList(0, layout.stages().size() - 1));
    if (!shards.isEmpty()) {
      stages.add(
          new Stage(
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
