package io.bloomfold.hadoop.internal.state.keys;

import static java.util.Objects.requireNonNull;

import io.bloomfold.BloomFilter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/**
 * Looks keys up in a key file. It reads the pages that they fall in, unless this JVM has them, and
 * then only the blocks of those that pass a page's filter.
 */
public final class KeyFile {
  private final RangeReader reader;
  private final KeyTable table;
  private final ObjIntConsumer<Entry> finding;
  private final KeyBlock block = new KeyBlock();
  private final Entry entry = new Entry();
  private int[] hits = new int[64];
  private long[] starts = new long[hits.length];
  private long[] ends = new long[hits.length];
  private int hitCount;

  private KeyFile(RangeReader reader, KeyTable table, ObjIntConsumer<Entry> finding) {
    this.reader = reader;
    this.table = table;
    this.finding = finding;
  }

  /**
   * Reports the keys that a file holds.
   *
   * @param keys indices into the sorted table, in order; at least one
   * @param finding takes the stored entry of a table's key, and that key's index
   */
  public static void lookUp(
      StateFiles files, StoredFile file, KeyTable table, int[] keys, ObjIntConsumer<Entry> finding)
      throws IOException {
    if (file.tail() == 0) {
      scan(files, file, table, keys, finding);
      return;
    }
    try (RangeReader reader = new RangeReader(files, file)) {
      PageIndex index =
          FileCache.get(
              files, file, PageIndex.class, () -> PageIndex.read(reader), PageIndex::heapBytes);
      if (files.decode(file, () -> new KeyFile(reader, table, finding).search(index, keys))) {
        FileCache.put(files, file, index, index.heapBytes());
      }
    }
  }

  /** A key file of format 1 has no filter of its own, so it is read in order. */
  private static void scan(
      StateFiles files, StoredFile file, KeyTable table, int[] keys, ObjIntConsumer<Entry> finding)
      throws IOException {
    Entry entry = new Entry();
    try (KeyCursor cursor =
        new KeyCursor(
            files,
            List.of(file),
            table.hash(keys[0]),
            table.hash(keys[keys.length - 1]),
            1 << 20)) {
      for (int next = 0; cursor.next(entry); ) {
        while (table.hash(keys[next]) < entry.hash) {
          next++;
        }
        for (int same = next; same < keys.length && table.hash(keys[same]) == entry.hash; same++) {
          if (table.matches(keys[same], entry)) {
            finding.accept(entry, keys[same]);
          }
        }
      }
    }
  }

  /** Returns whether pages were added to the index. */
  private boolean search(PageIndex index, int[] keys) throws IOException {
    long[] firstHashes = index.firstHashes();
    // The keys of page p are those from bounds[p] to bounds[p + 1].
    int[] bounds = new int[firstHashes.length + 1];
    for (int page = 0, at = 0; page < firstHashes.length; page++) {
      while (at < keys.length && table.hash(keys[at]) < firstHashes[page]) {
        at++;
      }
      bounds[page] = at;
    }
    bounds[firstHashes.length] = keys.length;
    int[] wanted =
        IntStream.range(0, firstHashes.length)
            .filter(page -> bounds[page] < bounds[page + 1])
            .toArray();
    boolean grown = index.load(wanted, reader);
    for (int page : wanted) {
      probe(requireNonNull(index.pages()[page]), keys, bounds[page], bounds[page + 1]);
    }
    reader.readAll(starts, ends, hitCount, this::compare);
    return grown;
  }

  private void probe(Page page, int[] keys, int from, int to) {
    BloomFilter filter = page.filter();
    for (int at = from; at < to; at++) {
      long hash = table.hash(keys[at]);
      if (filter.mightContainHash(hash)) {
        if (hitCount == hits.length) {
          hits = Arrays.copyOf(hits, 2 * hitCount);
          starts = Arrays.copyOf(starts, 2 * hitCount);
          ends = Arrays.copyOf(ends, 2 * hitCount);
        }
        int found = Page.floor(page.firstHashes(), hash);
        starts[hitCount] = page.offsets()[found];
        ends[hitCount] = page.offsets()[found + 1];
        hits[hitCount++] = keys[at];
      }
    }
  }

  private void compare(int hit, ByteBuffer bytes, int at) throws IOException {
    // Hits in one block share a read, unless the block is too large for that.
    if (at == 0 || starts[hit] != starts[hit - 1]) {
      block.open(bytes, at, reader);
    }
    long hash = table.hash(hits[hit]);
    for (int same = block.find(hash); same < block.count() && block.hash(same) == hash; same++) {
      block.read(same, entry);
      if (table.matches(hits[hit], entry)) {
        finding.accept(entry, hits[hit]);
      }
    }
  }
}
