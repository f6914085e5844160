package io.bloomfold.hadoop.internal.state;

import io.bloomfold.BloomFilter;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.Parallel;
import io.bloomfold.hadoop.internal.state.keys.Entry;
import io.bloomfold.hadoop.internal.state.keys.FileCache;
import io.bloomfold.hadoop.internal.state.keys.HashRange;
import io.bloomfold.hadoop.internal.state.keys.KeyFile;
import io.bloomfold.hadoop.internal.state.keys.KeyTable;
import io.bloomfold.hadoop.internal.state.keys.StateFiles;
import io.bloomfold.hadoop.internal.state.keys.StoredFile;
import io.bloomfold.hadoop.internal.state.model.Liveness;
import io.bloomfold.hadoop.internal.state.model.ShardFiles;
import io.bloomfold.hadoop.internal.state.model.State;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a task needs of a state to look up the keys of one range.
 *
 * @param segments newest first
 */
public record StateLookup(
    Liveness liveness, List<ShardFiles> segments, List<OldShards> oldFilters) {
  /** The answer for a key that does not count as seen. */
  static final int NEW = Entry.FORGOTTEN;

  private static final int UNKNOWN = -1;

  /** A request to a store is mostly waiting, so a task makes several at once. */
  private static final int REMOTE_THREADS = 8;

  /** The shards of an {@link OldFilter}. */
  public record OldShards(ShardFiles shards, int lastRun) {}

  private interface Search {
    void in(StoredFile file, int[] keys) throws IOException;
  }

  static StateLookup of(State state, HashRange range) {
    List<ShardFiles> segments = new ArrayList<>();
    state.keys().segments().forEach(segment -> segments.add(0, segment.in(range)));
    return new StateLookup(
        state.liveness(),
        segments,
        state.keys().oldFilters().stream()
            .map(old -> new OldShards(old.in(range), old.lastRun()))
            .toList());
  }

  /** Returns, for each key of a sorted table, the run that output it, or {@link #NEW}. */
  int[] runsOf(KeyTable table, StateFiles files) throws IOException {
    int[] runs = new int[table.size()];
    Arrays.fill(runs, UNKNOWN);
    int threads = Locations.isLocal(files.root()) ? 1 : REMOTE_THREADS;
    for (ShardFiles segment : segments) {
      search(
          segment,
          table,
          runs,
          threads,
          (file, keys) ->
              KeyFile.lookUp(
                  files,
                  file,
                  table,
                  keys,
                  (entry, key) -> runs[key] = liveness.counts(entry) ? entry.run : NEW));
    }
    for (OldShards old : oldFilters) {
      // Each of these may take 32 MiB, so a task holds one at a time.
      search(
          old.shards,
          table,
          runs,
          1,
          (file, keys) -> {
            BloomFilter filter = FileCache.filter(files, file);
            IntStream.of(keys)
                .filter(key -> filter.mightContainHash(table.hash(key)))
                .forEach(key -> runs[key] = old.lastRun);
          });
    }
    Arrays.setAll(runs, key -> runs[key] == UNKNOWN ? NEW : runs[key]);
    return runs;
  }

  /** Has each file searched for the keys of its range that no newer file has decided. */
  private static void search(
      ShardFiles shards, KeyTable table, int[] runs, int threads, Search search)
      throws IOException {
    Parallel.map(
        List.copyOf(shards.files().entrySet()),
        threads,
        shard -> {
          HashRange range = new HashRange(shards.bits(), shard.getKey());
          int[] keys = new int[table.end(range) - table.start(range)];
          int count = 0;
          for (int key = table.start(range), end = key + keys.length; key < end; key++) {
            keys[count] = key;
            count += runs[key] == UNKNOWN ? 1 : 0;
          }
          if (count > 0) {
            search.in(shard.getValue(), Arrays.copyOf(keys, count));
          }
          return count;
        });
  }
}
