package io.bloomfold.hadoop.internal.state.store;

import io.bloomfold.hadoop.internal.state.keys.FileCache;
import io.bloomfold.hadoop.internal.state.keys.RangeReader;
import io.bloomfold.hadoop.internal.state.keys.StateFiles;
import io.bloomfold.hadoop.internal.state.keys.StoredFile;
import io.bloomfold.hadoop.internal.state.model.State;
import java.io.IOException;
import java.util.Map;
import java.util.function.Supplier;

/** Keeps the shards of a large segment in a file of their own, which later manifests only name. */
final class ShardLists {
  private static final int MOST_IN_MANIFEST = 4;

  /** About what a listed file takes in memory, for each byte of its JSON. */
  private static final int HEAP_PER_BYTE = 2;

  private record Listed(Map<Integer, StoredFile> shards) {}

  private ShardLists() {}

  /** Writes the lists that a state lacks. */
  static State write(State state, StateFiles files, Supplier<String> names) throws IOException {
    return state.withEachSegment(
        segment -> {
          if (segment.list() != null || segment.shards().size() <= MOST_IN_MANIFEST) {
            return segment;
          }
          byte[] json = ManifestFormat2.writeShards(segment.shards());
          return segment.listedIn(
              files.write(names.get() + ".list", new byte[0], json), segment.shards());
        });
  }

  /** Fills in the shards of the segments that have a list. */
  static State read(State state, StateFiles files) throws IOException {
    return state.withEachSegment(
        segment -> {
          StoredFile list = segment.list();
          return list == null ? segment : segment.listedIn(list, read(list, files).shards);
        });
  }

  private static Listed read(StoredFile list, StateFiles files) throws IOException {
    return FileCache.get(
        files,
        list,
        Listed.class,
        () -> new Listed(ManifestFormat2.readShards(RangeReader.tailOf(files, list))),
        any -> HEAP_PER_BYTE * list.bytes());
  }
}
