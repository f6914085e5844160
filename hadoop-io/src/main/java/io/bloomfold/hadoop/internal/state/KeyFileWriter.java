package io.bloomfold.hadoop.internal.state;

import io.bloomfold.hadoop.internal.state.State.ShardFile;
import io.bloomfold.internal.format.Records;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;

/** Writes the files that {@link KeyFile} reads. */
public final class KeyFileWriter {
  /** Enough for LZ4 to find what URLs share, and little to unpack for the sake of one key. */
  private static final int BLOCK_BYTES = 1 << 15;

  private static final LZ4Compressor LZ4 = LZ4Factory.fastestInstance().fastCompressor();

  private KeyFileWriter() {}

  /**
   * Writes some keys of a sorted table.
   *
   * @param keys their indices, in order
   * @param runOf gives the run of the key at an index
   */
  public static ShardFile write(
      ShardFiles files, int shard, KeyTable table, int[] keys, IntUnaryOperator runOf)
      throws IOException {
    String file = files.newFile(shard, ".keys");
    ByteArrayOutputStream index = new ByteArrayOutputStream();
    long offset = 0;
    try (OutputStream out = files.create(file)) {
      for (int from = 0, to = 0; from < keys.length; from = to) {
        int rawBytes = 0;
        // Keys with one hash share a block, so a look-up needs only one.
        while (to < keys.length
            && (rawBytes < BLOCK_BYTES || table.hash(keys[to]) == table.hash(keys[to - 1]))) {
          rawBytes += 2 * Integer.BYTES + table.length(keys[to++]);
        }
        ByteBuffer block = block(table, Arrays.copyOfRange(keys, from, to), runOf, rawBytes);
        out.write(block.array(), 0, block.limit());
        ByteBuffer entry =
            Records.allocate(KeyFile.ENTRY_BYTES).putLong(table.hash(keys[from])).putLong(offset);
        entry.putInt(to - from).putInt(rawBytes).putInt(block.limit());
        index.writeBytes(entry.putInt(Records.checksum(block.array(), block.limit())).array());
        offset += block.limit();
      }
      index.writeBytes(
          Records.allocate(Integer.BYTES).putInt(index.size() / KeyFile.ENTRY_BYTES).array());
      index.writeTo(out);
    }
    return new ShardFile(
        file, offset + index.size(), Records.checksum(index.toByteArray(), index.size()));
  }

  private static ByteBuffer block(
      KeyTable table, int[] keys, IntUnaryOperator runOf, int rawBytes) {
    ByteBuffer raw = Records.allocate(rawBytes).position(2 * Integer.BYTES * keys.length);
    ByteBuffer block =
        Records.allocate(keys.length * Long.BYTES + LZ4.maxCompressedLength(rawBytes));
    for (int i = 0; i < keys.length; i++) {
      block.putLong(table.hash(keys[i]));
      table.copyBytes(keys[i], raw);
      raw.putInt(i * Integer.BYTES, runOf.applyAsInt(keys[i]));
      raw.putInt((keys.length + i) * Integer.BYTES, raw.position());
    }
    int packed = LZ4.compress(raw.array(), 0, rawBytes, block.array(), block.position());
    return block.limit(block.position() + packed);
  }
}
