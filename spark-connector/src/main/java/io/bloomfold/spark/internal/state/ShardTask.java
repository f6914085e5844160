package io.bloomfold.spark.internal.state;

import io.bloomfold.BloomFilter;
import io.bloomfold.KeyType;
import io.bloomfold.hadoop.internal.state.HashRange;
import io.bloomfold.hadoop.internal.state.KeyFile;
import io.bloomfold.hadoop.internal.state.KeyFileWriter;
import io.bloomfold.hadoop.internal.state.KeyTable;
import io.bloomfold.hadoop.internal.state.ShardFiles;
import io.bloomfold.hadoop.internal.state.State;
import io.bloomfold.hadoop.internal.state.State.FilterStage;
import io.bloomfold.hadoop.internal.state.State.ShardFile;
import io.bloomfold.internal.Access;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * The work on one range of hashes. Keys that no filter has are certainly new, and go into the
 * filter's last stage. In exact mode the rest are looked up in the key files. One filter is in
 * memory at a time.
 */
final class ShardTask {
  private final ShardFiles files;
  private final HashRange range;
  private final KeyTable keys;
  private final Map<Integer, ShardFile> filters = new HashMap<>();
  private final Map<Integer, ShardFile> keyFiles = new HashMap<>();
  private boolean[] found;
  private long added;

  ShardTask(ShardFiles files, HashRange range, KeyTable keys) {
    this.files = files;
    this.range = range;
    this.keys = keys;
    keys.sort(range);
    this.found = new boolean[keys.size()];
  }

  /**
   * Probes each of the filter's stages, and writes the last one's shards with the keys that none
   * had.
   */
  void updateFilters(Layout layout) throws IOException {
    for (int i = 0; i < layout.stages().size(); i++) {
      FilterStage stage = layout.stages().get(i);
      for (HashRange shard : range.at(stage.bits())) {
        int from = keys.start(shard);
        long[] hashes = keys.hashes(from, keys.end(shard));
        ShardFile shardFile = stage.shards().get(shard.index());
        BloomFilter filter =
            shardFile == null || hashes.length == 0 ? null : files.readFilter(shardFile);
        if (filter != null) {
          probe(filter, hashes, from);
        }
        if (i == layout.stages().size() - 1) {
          addMissing(
              filter != null ? filter : BloomFilter.create(stage.shardShape()),
              shard,
              hashes,
              from);
        }
      }
    }
  }

  /** Clears the keys that the filters found in error. */
  void checkExactly(State state) throws IOException {
    boolean[] seen = new boolean[found.length];
    Set<Integer> runs = state.runIds();
    for (Map.Entry<HashRange, ShardFile> shard : state.keyFilesIn(range)) {
      int[] candidates =
          IntStream.range(keys.start(shard.getKey()), keys.end(shard.getKey()))
              .filter(key -> found[key] && !seen[key])
              .toArray();
      if (candidates.length > 0) {
        try (KeyFile file = new KeyFile(files, shard.getValue(), runs)) {
          file.markSeen(keys, candidates, seen);
        }
      }
    }
    found = seen;
  }

  /** Returns the indices of the keys that count as new, in order. */
  int[] newKeys() {
    return IntStream.range(0, found.length).filter(key -> !found[key]).toArray();
  }

  void writeKeys(int[] newKeys, IntUnaryOperator runOf) throws IOException {
    if (newKeys.length > 0) {
      keyFiles.put(range.index(), KeyFileWriter.write(files, range.index(), keys, newKeys, runOf));
    }
  }

  ShardReport report(int[] newKeys) {
    long bytes = Arrays.stream(newKeys).mapToLong(keys::length).sum();
    return new ShardReport(filters, added, keyFiles, keys.size(), newKeys.length, bytes);
  }

  private void probe(BloomFilter filter, long[] hashes, int from) {
    boolean[] hits = new boolean[hashes.length];
    filter.mightContain(hashes, hits);
    for (int i = 0; i < hits.length; i++) {
      found[from + i] |= hits[i];
    }
  }

  private void addMissing(BloomFilter filter, HashRange shard, long[] hashes, int from)
      throws IOException {
    int missing = 0;
    for (int i = 0; i < hashes.length; i++) {
      if (!found[from + i]) {
        hashes[missing++] = hashes[i];
      }
    }
    if (missing > 0) {
      Access.get().addAll(filter, Arrays.copyOf(hashes, missing), KeyType.BYTES);
      filters.put(shard.index(), files.writeFilter(shard.index(), filter));
      added += missing;
    }
  }
}
