package io.bloomfold.hadoop.internal.state.store;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.bloomfold.hadoop.internal.state.keys.StoredFile;
import io.bloomfold.hadoop.internal.state.keys.Traffic;
import io.bloomfold.hadoop.internal.state.model.Expiry;
import io.bloomfold.hadoop.internal.state.model.OldFilter;
import io.bloomfold.hadoop.internal.state.model.Run;
import io.bloomfold.hadoop.internal.state.model.RunLog;
import io.bloomfold.hadoop.internal.state.model.Segment;
import io.bloomfold.hadoop.internal.state.model.Settings;
import io.bloomfold.hadoop.internal.state.model.State;
import io.bloomfold.hadoop.internal.state.model.StoredKeys;
import java.io.IOException;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The JSON of a manifest of format 1. The records here are that JSON, and never change. */
final class ManifestFormat1 {
  private static final ObjectMapper JSON = new ObjectMapper();

  private record OldRoot(OldState state, @Nullable OldPending pending) {}

  private record OldPending(OldState next, @Nullable String draft, @Nullable String output) {}

  private record OldState(
      OldSettings settings,
      int nextRun,
      List<OldRun> runs,
      List<FilterStage> stages,
      List<OldKeySet> keySets) {}

  private record OldSettings(
      boolean exact,
      double fpp,
      String keyType,
      @Nullable List<String> keyColumns,
      String urlRules) {}

  private record OldRun(
      int id, String token, String time, String output, String batch, Run.Counts counts) {}

  private record FilterStage(
      int bits, long capacity, long blocks, int rounds, long keys, Map<Integer, OldShard> shards) {}

  private record OldKeySet(
      int bits, List<Integer> runs, long keys, long keyBytes, Map<Integer, OldShard> shards) {}

  private record OldShard(String file, long bytes, int checksum) {}

  private ManifestFormat1() {}

  static Manifest read(String json) throws IOException {
    OldRoot root = JSON.readValue(json, OldRoot.class);
    OldPending pending = root.pending;
    return new Manifest(
        1,
        model(root.state),
        pending == null ? null : PendingRun.of(model(pending.next), pending.draft, pending.output));
  }

  /** An exact state's filter is left out, since its keys say more. */
  private static State model(OldState stored) {
    OldSettings own = stored.settings;
    List<Run> runs = stored.runs.stream().map(ManifestFormat1::run).toList();
    Set<Integer> forgotten = new TreeSet<>();
    stored.keySets.forEach(set -> forgotten.addAll(set.runs));
    runs.forEach(run -> forgotten.remove(run.id()));
    List<OldFilter> filters =
        stored.stages.stream()
            .filter(stage -> !own.exact)
            .map(
                stage ->
                    new OldFilter(
                        stage.bits,
                        stage.blocks,
                        stage.rounds,
                        stage.keys,
                        stored.nextRun - 1,
                        files(stage.shards, true)))
            .toList();
    List<Segment> segments = stored.keySets.stream().map(set -> segment(set, runs)).toList();
    return new State(
        new Settings(own.exact, own.fpp, own.keyType, own.keyColumns, own.urlRules, Long.SIZE),
        Expiry.NEVER.at(runs.stream().mapToLong(Run::time).max().orElse(0), false),
        new RunLog(stored.nextRun, List.of(), runs, null),
        new StoredKeys(segments, List.of(), filters, forgotten));
  }

  private static Run run(OldRun run) {
    return new Run(
        run.id,
        run.token,
        Instant.parse(run.time).toEpochMilli(),
        run.output,
        run.batch,
        null,
        run.counts,
        Traffic.NONE);
  }

  private static Segment segment(OldKeySet set, List<Run> runs) {
    int last = Collections.max(set.runs);
    long since =
        runs.stream()
            .filter(run -> set.runs.contains(run.id()))
            .mapToLong(Run::time)
            .min()
            .orElse(0);
    Segment.Span span = new Segment.Span(since, last, set.runs.size() == 1 ? last : 0);
    return new Segment(
        "runs-to-" + last,
        set.bits,
        12,
        span,
        set.keys,
        set.keyBytes,
        files(set.shards, false),
        null);
  }

  /** The checksum of a filter is that of its whole file. */
  private static Map<Integer, StoredFile> files(Map<Integer, OldShard> shards, boolean filters) {
    Map<Integer, StoredFile> files = new HashMap<>();
    shards.forEach(
        (index, shard) ->
            files.put(
                index,
                new StoredFile(
                    shard.file, shard.bytes, filters ? (int) shard.bytes : 0, shard.checksum)));
    return files;
  }
}
