package io.bloomfold.hadoop.internal.state;

import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.state.keys.Entry;
import io.bloomfold.hadoop.internal.state.keys.HashRange;
import io.bloomfold.hadoop.internal.state.keys.KeyCursor;
import io.bloomfold.hadoop.internal.state.keys.KeyFileWriter;
import io.bloomfold.hadoop.internal.state.keys.StateFiles;
import io.bloomfold.hadoop.internal.state.keys.StoredFile;
import io.bloomfold.hadoop.internal.state.model.Liveness;
import io.bloomfold.hadoop.internal.state.model.Segment;
import io.bloomfold.hadoop.internal.state.model.ShardFiles;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;

/**
 * Merges the entries of some segments in one range of hashes into one key file.
 *
 * @param inputs oldest first
 * @param oldest whether no segment is older than those. Otherwise an entry that does not count must
 *     stay, or an older one of its key would count again.
 */
public record MergeTask(
    HashRange range,
    List<ShardFiles> inputs,
    Liveness liveness,
    boolean oldest,
    String segment,
    int filterBits) {
  /** The inputs share this much for reading ahead. */
  private static final int BUFFER_BYTES = 16 << 20;

  private record Head(KeyCursor cursor, Entry entry, int age) implements Comparable<Head> {
    @Override
    public int compareTo(Head other) {
      return entry.hash != other.entry.hash
          ? Long.compare(entry.hash, other.entry.hash)
          : age - other.age;
    }
  }

  public ShardReport run(Path root, Configuration conf) throws IOException {
    StateFiles files = new StateFiles(root, conf);
    int buffer =
        Math.min(
            Locations.isLocal(root) ? 1 << 18 : BUFFER_BYTES,
            BUFFER_BYTES / Math.max(1, inputs.size()));
    List<KeyCursor> cursors = new ArrayList<>();
    for (ShardFiles shards : inputs) {
      List<StoredFile> inOrder = List.copyOf(shards.files().values());
      cursors.add(new KeyCursor(files, inOrder, range.first(), range.last(), buffer));
    }
    try (KeyFileWriter writer =
        new KeyFileWriter(files, Segment.newFile(segment, range), filterBits)) {
      merge(cursors, writer);
      return ShardReport.of(writer, range, 0, 0, files);
    } finally {
      IOUtils.closeStreams(cursors.toArray(Closeable[]::new));
    }
  }

  private void merge(List<KeyCursor> cursors, KeyFileWriter writer) throws IOException {
    PriorityQueue<Head> heads = new PriorityQueue<>();
    for (int input = 0; input < cursors.size(); input++) {
      advance(new Head(cursors.get(input), new Entry(), cursors.size() - input), heads);
    }
    // The keys with the current hash that newer segments have had.
    List<byte[]> decided = new ArrayList<>();
    long hash = 0;
    for (Head head = heads.poll(); head != null; head = heads.poll()) {
      Entry entry = head.entry;
      if (entry.hash != hash) {
        decided.clear();
        hash = entry.hash;
      }
      if (decided.isEmpty() || decided.stream().noneMatch(entry::hasKey)) {
        // The older entries of a key have expired too, so an expired one hides nothing.
        if (oldest ? liveness.counts(entry) : !liveness.hasExpired(entry)) {
          writer.add(entry);
        }
        if (!heads.isEmpty() && heads.element().entry.hash == hash) {
          decided.add(entry.copyOfKey());
        }
      }
      advance(head, heads);
    }
  }

  private static void advance(Head head, PriorityQueue<Head> heads) throws IOException {
    if (head.cursor.next(head.entry)) {
      heads.add(head);
    }
  }
}
