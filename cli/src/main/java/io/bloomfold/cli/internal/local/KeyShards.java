package io.bloomfold.cli.internal.local;

import io.bloomfold.hadoop.internal.state.keys.HashRange;
import io.bloomfold.hadoop.internal.state.keys.KeyTable;
import io.bloomfold.internal.format.Records;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Distinct keys with the origins of their first rows, in 2^bits ranges of hashes. A shard that
 * outgrows its share of the memory moves its keys to a temporary file.
 */
final class KeyShards implements Closeable {
  /** Keys travel as their hash, their origin, their length and their bytes. */
  private static final int HEADER_BYTES = 2 * Long.BYTES + Integer.BYTES;

  private static final int LENGTH = 2 * Long.BYTES;
  private static final int TOUCHED_KEYS = 64;
  private static final int EXTENT_BYTES = 1 << 18;

  /** What a task buffers for all shards together, so that it takes each one's lock rarely. */
  private static final int BUFFER_BYTES = 1 << 20;

  private final int bits;
  private final long shardBytes;
  private final SpillFile spill;
  private final Shard[] shards;

  private final class Shard {
    final List<SpillFile.Extent> spilled = new ArrayList<>();
    KeyTable table = new KeyTable();

    synchronized void add(ByteBuffer keys) throws IOException {
      addAll(keys, table);
      if (table.heapBytes() > shardBytes) {
        ByteBuffer out = Records.allocate(EXTENT_BYTES);
        for (int key = 0; key < table.size(); key++) {
          if (HEADER_BYTES + table.length(key) > out.remaining()) {
            spilled.add(spill.append(out));
            out = withRoom(out.clear(), table.length(key));
          }
          table.copyTo(key, out.putLong(table.hash(key)).putLong(table.origin(key)));
        }
        spilled.add(spill.append(out));
        table = new KeyTable();
      }
    }
  }

  /** Adds the keys of one task. */
  final class Writer {
    private final ByteBuffer[] buffers = new ByteBuffer[shards.length];

    Writer() {
      Arrays.setAll(
          buffers, shard -> Records.allocate(Math.max(1 << 10, BUFFER_BYTES >> Math.max(bits, 4))));
    }

    void add(long hash, long origin, byte[] bytes, int start, int length) throws IOException {
      int shard = HashRange.indexOf(hash, bits);
      ByteBuffer buffer = buffers[shard];
      if (HEADER_BYTES + length > buffer.remaining()) {
        shards[shard].add(buffer);
        buffer = withRoom(buffer.clear(), length);
      }
      buffer.putLong(hash).putLong(origin).putInt(length).put(bytes, start, length);
      // A key that is too long for the shard's buffer has one of its own.
      if (buffer.capacity() > buffers[shard].capacity()) {
        shards[shard].add(buffer);
      }
    }

    void flush() throws IOException {
      for (int shard = 0; shard < shards.length; shard++) {
        shards[shard].add(buffers[shard]);
      }
    }
  }

  KeyShards(int bits, Machine machine) {
    this.bits = bits;
    this.shardBytes = (machine.heapBytes() / 4) >> bits;
    this.spill = new SpillFile(machine.temporary());
    this.shards = new Shard[1 << bits];
    Arrays.setAll(shards, shard -> new Shard());
  }

  /** Returns all keys of a shard, and lets go of them. */
  KeyTable take(int index) throws IOException {
    Shard shard = shards[index];
    shards[index] = new Shard();
    for (SpillFile.Extent extent : shard.spilled) {
      addAll(spill.read(extent), shard.table);
    }
    return shard.table;
  }

  @Override
  public void close() throws IOException {
    spill.close();
  }

  private static ByteBuffer withRoom(ByteBuffer empty, int keyBytes) {
    return HEADER_BYTES + keyBytes <= empty.capacity()
        ? empty
        : Records.allocate(HEADER_BYTES + keyBytes);
  }

  /** Adds the keys before a buffer's position. */
  private static void addAll(ByteBuffer keys, KeyTable table) {
    long[] coming = new long[TOUCHED_KEYS];
    for (int at = 0; at < keys.position(); ) {
      int count = 0;
      for (int next = at;
          next < keys.position() && count < coming.length;
          next += HEADER_BYTES + keys.getInt(next + LENGTH)) {
        coming[count++] = keys.getLong(next);
      }
      table.touch(coming, count);
      for (int i = 0; i < count; i++) {
        int length = keys.getInt(at + LENGTH);
        table.add(
            coming[i], keys.getLong(at + Long.BYTES), keys.array(), at + HEADER_BYTES, length);
        at += HEADER_BYTES + length;
      }
    }
  }
}
