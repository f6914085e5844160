package io.bloomfold.hadoop.internal.state.keys;

import io.bloomfold.BloomFilter;
import io.bloomfold.KeyType;
import io.bloomfold.Shape;
import io.bloomfold.internal.kernel.Block;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;

/**
 * The filter of some thousand keys of a key file, and the index of their blocks.
 *
 * @param offsets where each block starts, and where the last one ends
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Page(long[] firstHashes, long[] offsets, BloomFilter filter) {
  static final int BLOCK_ENTRY_BYTES = Long.BYTES + Integer.BYTES;

  /** Reads a page whose first block starts at an offset. */
  static Page read(ByteBuffer bytes, int at, int length, long offset) throws IOException {
    int blocks = Objects.checkIndex(bytes.getInt(at), length / BLOCK_ENTRY_BYTES);
    long[] firstHashes = new long[blocks];
    long[] offsets = new long[blocks + 1];
    offsets[0] = offset;
    int next = at + Integer.BYTES;
    for (int block = 0; block < blocks; block++, next += BLOCK_ENTRY_BYTES) {
      firstHashes[block] = bytes.getLong(next);
      offsets[block + 1] = offsets[block] + bytes.getInt(next + Long.BYTES);
    }
    int bits = at + length - next;
    InputStream in = new ByteArrayInputStream(bytes.array(), next, bits);
    return new Page(
        firstHashes, offsets, BloomFilter.readBits(in, shape(bits / Block.BYTES), KeyType.BYTES));
  }

  static Shape shape(long filterBlocks) {
    return Shape.ofBlocks(1, filterBlocks, 1);
  }

  /** Returns the last of some ascending first hashes that is not above a hash, or -1. */
  static int floor(long[] firstHashes, long hash) {
    int found = Arrays.binarySearch(firstHashes, hash);
    return found >= 0 ? found : -found - 2;
  }

  long heapBytes() {
    return filter.sizeInBytes() + 2L * Long.BYTES * offsets.length;
  }
}
