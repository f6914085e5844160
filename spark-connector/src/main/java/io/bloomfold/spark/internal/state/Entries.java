package io.bloomfold.spark.internal.state;

import io.bloomfold.hadoop.internal.state.keys.HashRange;
import io.bloomfold.hadoop.internal.state.keys.KeyTable;
import io.bloomfold.spark.internal.shuffle.ShuffleBuffers;
import java.nio.ByteBuffer;
import java.util.Iterator;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Tuple2;

/**
 * Keys on their way to a shard, packed in a byte array that every serializer setting accepts. After
 * its partition's number, each has its hash, its row's number, its length and its bytes.
 */
final class Entries {
  static final int HEADER_BYTES = Long.BYTES + 2 * Integer.BYTES;

  private static final int ROW = Long.BYTES;
  private static final int LENGTH = ROW + Integer.BYTES;

  private final ShuffleBuffers buffer;

  Entries(int partition, int capacity) {
    buffer = new ShuffleBuffers(1, capacity);
    buffer.withRoom(0, Integer.BYTES).putInt(partition);
  }

  int size() {
    return buffer.withRoom(0, 0).position() - Integer.BYTES;
  }

  void add(long hash, int row, UTF8String key) {
    ByteBuffer bytes = buffer.withRoom(0, HEADER_BYTES + key.numBytes());
    key.writeTo(bytes.putLong(hash).putInt(row).putInt(key.numBytes()));
  }

  byte[] toBytes() {
    return buffer.records().next()._2();
  }

  /** Sorts some of one partition's chunks into a chunk for each of 2^bits shards. */
  static Iterator<Tuple2<Integer, byte[]>> byShard(
      Iterator<byte[]> chunks, int bits, int mostBytes) {
    ShuffleBuffers shards = new ShuffleBuffers(1 << bits, mostBytes);
    for (long taken = 0; taken < mostBytes && chunks.hasNext(); ) {
      ByteBuffer entries = ShuffleBuffers.wrap(chunks.next());
      taken += entries.limit();
      for (int at = Integer.BYTES; at < entries.limit(); at = next(entries, at)) {
        int shard = HashRange.indexOf(entries.getLong(at), bits);
        int size = next(entries, at) - at;
        ByteBuffer pack = shards.withRoom(shard, Integer.BYTES + size);
        if (pack.position() == 0) {
          pack.putInt(entries.getInt(0));
        }
        pack.put(entries.array(), at, size);
      }
    }
    return shards.records();
  }

  /**
   * Adds a chunk's keys to a table. An origin is a partition in the high half and a row in the low.
   */
  static void readInto(KeyTable table, byte[] chunk) {
    ByteBuffer entries = ShuffleBuffers.wrap(chunk);
    long partition = (long) entries.getInt(0) << Integer.SIZE;
    for (int at = Integer.BYTES; at < chunk.length; at = next(entries, at)) {
      table.add(
          entries.getLong(at),
          partition | entries.getInt(at + ROW),
          chunk,
          at + HEADER_BYTES,
          entries.getInt(at + LENGTH));
    }
  }

  private static int next(ByteBuffer entries, int at) {
    return at + HEADER_BYTES + entries.getInt(at + LENGTH);
  }
}
