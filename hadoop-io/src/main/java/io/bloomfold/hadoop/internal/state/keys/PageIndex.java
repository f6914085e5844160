package io.bloomfold.hadoop.internal.state.keys;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tail of a key file, and those of its pages that have been read.
 *
 * @param blockOffsets where the blocks of each page start, and where those of the last end
 * @param pageOffsets the same for the pages themselves
 * @param pages are immutable, so threads that race to fill a place do no harm
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record PageIndex(
    long[] firstHashes,
    long[] blockOffsets,
    long[] pageOffsets,
    int[] checksums,
    @Nullable Page[] pages) {
  static final int ENTRY_BYTES = 3 * Long.BYTES + Integer.BYTES;

  static PageIndex read(RangeReader reader) throws IOException {
    ByteBuffer tail = reader.tail();
    int count = reader.file.tail() / ENTRY_BYTES;
    PageIndex index =
        new PageIndex(
            new long[count],
            new long[count + 1],
            new long[count + 1],
            new int[count],
            new Page[count]);
    for (int page = 0; page < count; page++) {
      index.firstHashes[page] = tail.getLong();
      index.blockOffsets[page] = tail.getLong();
      index.pageOffsets[page] = tail.getLong();
      index.checksums[page] = tail.getInt();
    }
    index.pageOffsets[count] = reader.file.bytes() - reader.file.tail();
    index.blockOffsets[count] = index.pageOffsets[0];
    return index;
  }

  /** Reads those of some ascending pages that are missing, and returns whether any was. */
  boolean load(int[] wanted, RangeReader reader) throws IOException {
    int[] missing = IntStream.of(wanted).filter(page -> pages[page] == null).toArray();
    long[] starts = IntStream.of(missing).mapToLong(page -> pageOffsets[page]).toArray();
    long[] ends = IntStream.of(missing).mapToLong(page -> pageOffsets[page + 1]).toArray();
    reader.readAll(
        starts,
        ends,
        missing.length,
        (range, bytes, at) -> {
          int page = missing[range];
          int length = (int) (ends[range] - starts[range]);
          reader.verify(bytes, at, length, checksums[page]);
          pages[page] = Page.read(bytes, at, length, blockOffsets[page]);
        });
    return missing.length > 0;
  }

  long heapBytes() {
    return (long) ENTRY_BYTES * pages.length
        + Stream.of(pages).mapToLong(page -> page == null ? 0 : page.heapBytes()).sum();
  }
}
