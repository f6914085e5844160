package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.build.MemoryLimits;
import io.bloomfold.spark.internal.shuffle.PortionIterator;
import io.bloomfold.spark.internal.shuffle.ShuffleBuffers;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * Key rows as the first pass keeps them: many to an array, with those that have no hash left out.
 * Rows fill the array from its start, and an index of their hashes from its end, so that reading
 * the hashes touches little memory.
 */
final class KeyPage {
  // The header: how many rows the page has, and the checksum of its partition so far.
  private static final int COUNT = 0;
  private static final int ROWS_SO_FAR = 8;
  private static final int SUM_SO_FAR = 16;
  private static final int HEADER_BYTES = 24;

  /** An entry of the index is a row's hash, and where the row ends. */
  private static final int ENTRY_BYTES = Long.BYTES + Integer.BYTES;

  private static final int AHEAD = 32;

  private static final int FIRST_BYTES = 1 << 14;
  private static final int MOST_BYTES = 8 << 20;

  /** Spark counts a cache's memory only after every 16 elements. */
  private static final int PAGES_IN_TASK_MEMORY = 32;

  /** An array that is this much under a power of two fills whole regions of the heap. */
  private static final int ARRAY_HEADER_BYTES = 64;

  private final ByteBuffer bytes;

  KeyPage(byte[] page) {
    bytes = ShuffleBuffers.wrap(page);
  }

  /**
   * Stores a partition's rows. The pages grow, up to a size that the garbage collector leaves in
   * place.
   *
   * @param firstPosition numbers the rows, unless it is that of a history
   */
  static Iterator<byte[]> write(Iterator<InternalRow> rows, long firstPosition) {
    long most =
        Math.min(MOST_BYTES, Long.highestOneBit(MemoryLimits.taskBytes() / PAGES_IN_TASK_MEMORY));
    Checksum checksum = new Checksum();
    return new Iterator<>() {
      private long size = FIRST_BYTES;

      /** The row that the last page had no room for. */
      private @Nullable UnsafeRow waiting;

      @Override
      public boolean hasNext() {
        return waiting != null || rows.hasNext();
      }

      @Override
      public byte[] next() {
        UnsafeRow row = waiting != null ? waiting : (UnsafeRow) rows.next();
        size = Math.min(most, 2 * size);
        int least = HEADER_BYTES + row.getSizeInBytes() + ENTRY_BYTES;
        byte[] page = new byte[Math.max(least, (int) size - ARRAY_HEADER_BYTES)];
        ByteBuffer words = ShuffleBuffers.wrap(page);
        int end = HEADER_BYTES;
        int index = page.length;
        while (row != null && end + row.getSizeInBytes() <= index - ENTRY_BYTES) {
          if (!row.isNullAt(RowLayout.HASH)) {
            if (firstPosition != RowLayout.IN_HISTORY) {
              row.setLong(RowLayout.POSITION, firstPosition + checksum.rows());
            }
            row.writeToMemory(page, (long) Platform.BYTE_ARRAY_OFFSET + end);
            end += row.getSizeInBytes();
            index -= ENTRY_BYTES;
            words.putLong(index, row.getLong(RowLayout.HASH)).putInt(index + Long.BYTES, end);
          }
          checksum.add(Checksum.termOfRow(row));
          row = rows.hasNext() ? (UnsafeRow) rows.next() : null;
        }
        waiting = row;
        words.putInt(COUNT, (page.length - index) / ENTRY_BYTES);
        words.putLong(ROWS_SO_FAR, checksum.rows()).putLong(SUM_SO_FAR, checksum.sum());
        return page;
      }
    };
  }

  long rowsSoFar() {
    return bytes.getLong(ROWS_SO_FAR);
  }

  long checksumSoFar() {
    return bytes.getLong(SUM_SO_FAR);
  }

  int rowBytes() {
    return start(count()) - HEADER_BYTES;
  }

  /**
   * Returns a page that has only the header and the index, and so answers all but {@link #rows}.
   */
  byte[] withoutRows() {
    int index = entry(count() - 1);
    return ByteBuffer.allocate(HEADER_BYTES + bytes.capacity() - index)
        .put(bytes.array(), 0, HEADER_BYTES)
        .put(bytes.array(), index, bytes.capacity() - index)
        .array();
  }

  long[] hashes() {
    long[] hashes = new long[count()];
    for (int row = 0; row < hashes.length; row++) {
      hashes[row] = bytes.getLong(entry(row));
    }
    return hashes;
  }

  /** Returns the rows whose numbers pass a test. Each is valid until the next is read. */
  Iterator<InternalRow> rows(int fields, IntPredicate chosen) {
    int[] numbers = IntStream.range(0, count()).filter(chosen).toArray();
    UnsafeRow row = new UnsafeRow(fields);
    return new Iterator<>() {
      private int next;

      @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the reads.
      private int touched;

      /** Reads the next rows' cache lines together, so that the waits for them overlap. */
      private void touch() {
        for (int at = next; at < Math.min(next + AHEAD, numbers.length); at++) {
          int start = start(numbers[at]);
          int end = start(numbers[at] + 1);
          touched += bytes.get(start) + bytes.get((start + end) >>> 1) + bytes.get(end - 1);
        }
      }

      @Override
      public boolean hasNext() {
        return next < numbers.length;
      }

      @Override
      public InternalRow next() {
        if (next % AHEAD == 0) {
          touch();
        }
        int number = numbers[next++];
        int start = start(number);
        row.pointTo(
            bytes.array(), (long) Platform.BYTE_ARRAY_OFFSET + start, start(number + 1) - start);
        return row;
      }
    };
  }

  /**
   * Caches pages. Spark writes those whose class it knows to disk with Kryo; Java's serialization
   * would hold a hundred of them in memory.
   */
  static JavaRDD<byte[]> cached(JavaRDD<byte[]> pages, StorageLevel level) {
    return pages.rdd().retag(byte[].class).toJavaRDD().persist(level);
  }

  static JavaRDD<long[]> hashes(JavaRDD<byte[]> pages) {
    return pages.map(page -> new KeyPage(page).hashes());
  }

  static JavaRDD<InternalRow> rows(JavaRDD<byte[]> pages, RowLayout layout) {
    int fields = layout.width();
    return pages.mapPartitions(
        all ->
            new PortionIterator<>(all, rest -> new KeyPage(rest.next()).rows(fields, row -> true)));
  }

  private int count() {
    return bytes.getInt(COUNT);
  }

  private int entry(int row) {
    return bytes.capacity() - (row + 1) * ENTRY_BYTES;
  }

  private int start(int row) {
    return row == 0 ? HEADER_BYTES : bytes.getInt(entry(row - 1) + Long.BYTES);
  }
}
