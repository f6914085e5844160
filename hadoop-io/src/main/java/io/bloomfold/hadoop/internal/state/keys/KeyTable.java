package io.bloomfold.hadoop.internal.state.keys;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One task's distinct keys. Each has an origin, which is the least that it was added with. */
public final class KeyTable {
  private static final int PAGE_BYTES = 1 << 18;

  private long[] hashes = new long[1 << 6];
  private long[] origins = new long[hashes.length];

  /** For each key, its page in the high half and its start in the low. */
  private long[] places = new long[hashes.length];

  private int[] lengths = new int[hashes.length];

  /** Open addressing: a key's index plus one, or 0. */
  private int[] slots = new int[2 * hashes.length];

  private final List<byte[]> pages = new ArrayList<>(List.of(new byte[1 << 10]));
  private long pageBytes;
  private int pageUsed;
  private int size;

  /** Keeps the JIT from dropping loads that only fetch memory. */
  long touched;

  /** Adds a key. Keys with equal hashes and different bytes are different. */
  public void add(long hash, long origin, byte[] bytes, int start, int length) {
    int slot = slot(hash);
    for (; slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
      int key = slots[slot] - 1;
      if (hashes[key] == hash && hasBytes(key, bytes, start, length)) {
        origins[key] = Math.min(origins[key], origin);
        return;
      }
    }
    if (length > pages.get(pages.size() - 1).length - pageUsed) {
      int room = Math.max(length, (int) Math.min(PAGE_BYTES, 4096 + pageBytes / 4));
      pages.add(new byte[room]);
      pageBytes += room;
      pageUsed = 0;
    }
    System.arraycopy(bytes, start, pages.get(pages.size() - 1), pageUsed, length);
    hashes[size] = hash;
    origins[size] = origin;
    places[size] = (long) (pages.size() - 1) << Integer.SIZE | pageUsed;
    lengths[size] = length;
    pageUsed += length;
    slots[slot] = ++size;
    if (size == hashes.length) {
      grow();
    }
  }

  /**
   * Puts the keys, which all lie in a range, in the order of their hashes. None may be added later.
   */
  public void sort(HashRange range) {
    // Hashes are even, so counting them into as many buckets as keys leaves few out of order.
    int bucketBits = Math.max(1, HashRange.bitsFor(size));
    int[] starts = new int[(1 << bucketBits) + 1];
    for (int key = 0; key < size; key++) {
      starts[bucket(hashes[key], range, bucketBits) + 1]++;
    }
    for (int bucket = 1; bucket < starts.length; bucket++) {
      starts[bucket] += starts[bucket - 1];
    }
    int[] order = new int[size];
    long[] sorted = new long[size];
    for (int key = 0; key < size; key++) {
      int to = starts[bucket(hashes[key], range, bucketBits)]++;
      order[to] = key;
      sorted[to] = hashes[key];
    }
    for (int next = 1; next < size; next++) {
      long hash = sorted[next];
      int key = order[next];
      int to = next;
      for (; to > 0 && sorted[to - 1] > hash; to--) {
        sorted[to] = sorted[to - 1];
        order[to] = order[to - 1];
      }
      sorted[to] = hash;
      order[to] = key;
    }
    hashes = sorted;
    origins = inOrder(origins, order);
    places = inOrder(places, order);
    int[] unsorted = lengths;
    Arrays.setAll(order, i -> unsorted[order[i]]);
    lengths = order;
    slots = new int[0];
  }

  public int size() {
    return size;
  }

  public long heapBytes() {
    return pageBytes + (3L * Long.BYTES + 3 * Integer.BYTES) * hashes.length;
  }

  public long origin(int key) {
    return origins[key];
  }

  /** Returns the first sorted key in a range, or after it. */
  public int start(HashRange range) {
    int low = 0;
    for (int high = size; low < high; ) {
      int middle = (low + high) >>> 1;
      if (hashes[middle] < range.first()) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Returns the first sorted key after a range. */
  public int end(HashRange range) {
    return range.last() == Long.MAX_VALUE
        ? size
        : start(new HashRange(range.bits(), range.index() + 1));
  }

  /** Starts loading what adding some hashes will read. Each loop's loads overlap. */
  public void touch(long[] coming, int count) {
    int[] keys = new int[count];
    for (int i = 0; i < count; i++) {
      keys[i] = Math.max(0, slots[slot(coming[i])] - 1);
    }
    long sum = 0;
    for (int key : keys) {
      sum += hashes[key] + origins[key] + places[key] + lengths[key];
    }
    for (int key : keys) {
      sum += touchBytes(key);
    }
    touched += sum;
  }

  /** Starts loading some keys' bytes, which lie anywhere once the keys are sorted. */
  public void touch(int from, int to) {
    long sum = 0;
    for (int key = from; key < Math.min(to, size); key++) {
      sum += touchBytes(key);
    }
    touched += sum;
  }

  private int touchBytes(int key) {
    byte[] page = page(key);
    int start = (int) places[key];
    int length = lengths[key];
    return length == 0 ? 0 : page[start] + page[start + length / 2] + page[start + length - 1];
  }

  /** Points an entry at a key. */
  public void read(int key, Entry into) {
    into.hash = hashes[key];
    into.point(page(key), (int) places[key], lengths[key]);
  }

  /** Appends a key's length and bytes to a buffer. */
  public void copyTo(int key, ByteBuffer out) {
    out.putInt(lengths[key]).put(page(key), (int) places[key], lengths[key]);
  }

  public int length(int key) {
    return lengths[key];
  }

  public long hash(int key) {
    return hashes[key];
  }

  /** Returns whether a key has an entry's bytes. */
  boolean matches(int key, Entry entry) {
    return hasBytes(key, entry.bytes, entry.start, entry.length);
  }

  private boolean hasBytes(int key, byte[] bytes, int start, int length) {
    int from = (int) places[key];
    return Arrays.equals(page(key), from, from + lengths[key], bytes, start, start + length);
  }

  /** The top bits are the same in all of a range, and an approximate state clears the lowest. */
  private int slot(long hash) {
    return (int) (hash ^ hash >>> 24) & (slots.length - 1);
  }

  private byte[] page(int key) {
    return pages.get((int) (places[key] >>> Integer.SIZE));
  }

  private static int bucket(long hash, HashRange range, int bucketBits) {
    return (int) ((hash ^ Long.MIN_VALUE) << range.bits() >>> (Long.SIZE - bucketBits));
  }

  private static long[] inOrder(long[] values, int[] order) {
    long[] ordered = new long[order.length];
    Arrays.setAll(ordered, i -> values[order[i]]);
    return ordered;
  }

  private void grow() {
    hashes = Arrays.copyOf(hashes, 2 * size);
    origins = Arrays.copyOf(origins, 2 * size);
    places = Arrays.copyOf(places, 2 * size);
    lengths = Arrays.copyOf(lengths, 2 * size);
    slots = new int[4 * size];
    for (int key = 0; key < size; key++) {
      int slot = slot(hashes[key]);
      while (slots[slot] != 0) {
        slot = (slot + 1) & (slots.length - 1);
      }
      slots[slot] = key + 1;
    }
  }
}
