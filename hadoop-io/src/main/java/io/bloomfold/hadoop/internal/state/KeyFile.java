package io.bloomfold.hadoop.internal.state;

import io.bloomfold.hadoop.internal.state.State.ShardFile;
import io.bloomfold.internal.format.Records;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Set;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;
import org.apache.hadoop.fs.FSDataInputStream;

/**
 * Keys in the order of their hashes, in checksummed blocks with an index at the end. A block has
 * its hashes in the clear, so its keys are unpacked only where a hash matches.
 */
public final class KeyFile implements Closeable {
  /** An index entry: first hash, offset, keys, unpacked length, stored length and checksum. */
  static final int ENTRY_BYTES = 32;

  private static final LZ4SafeDecompressor LZ4 = LZ4Factory.fastestInstance().safeDecompressor();

  private final ShardFiles files;
  private final ShardFile shardFile;
  private final Set<Integer> liveRuns;
  private final FSDataInputStream in;
  private ByteBuffer index = Records.allocate(0);
  private ByteBuffer stored = Records.allocate(0);
  private ByteBuffer raw = Records.allocate(0);
  private int count;
  private int entry;
  private boolean unpacked;

  /** Opens a file, in which the keys of other runs than these are to be ignored. */
  public KeyFile(ShardFiles files, ShardFile shardFile, Set<Integer> liveRuns) throws IOException {
    this.files = files;
    this.shardFile = shardFile;
    this.liveRuns = liveRuns;
    this.in = files.open(shardFile);
  }

  /**
   * Marks the candidates that this file holds.
   *
   * @param candidates indices into the sorted table, in order
   */
  public void markSeen(KeyTable table, int[] candidates, boolean[] seen) throws IOException {
    int blocks = readIndex();
    int next = 0;
    for (int block = 0; block < blocks && next < candidates.length; block++) {
      int end = next;
      while (end < candidates.length
          && (block == blocks - 1 || table.hash(candidates[end]) < firstHash(block + 1))) {
        end++;
      }
      if (end > next) {
        readBlock(block);
      }
      for (int at = 0; next < end; next++) {
        int key = candidates[next];
        while (at < count && hash(at) < table.hash(key)) {
          at++;
        }
        for (int same = at; same < count && hash(same) == table.hash(key) && !seen[key]; same++) {
          seen[key] =
              liveRuns.contains(run(same))
                  && table.hasBytes(key, raw.array(), start(same), length(same));
        }
      }
    }
  }

  /** Adds the keys in a range to a table, each with its run as its origin. */
  public void readInto(KeyTable table, HashRange range) throws IOException {
    int blocks = readIndex();
    for (int block = 0; block < blocks && firstHash(block) <= range.last(); block++) {
      if (block == blocks - 1 || firstHash(block + 1) > range.first()) {
        readBlock(block);
        for (int at = 0; at < count; at++) {
          if (hash(at) >= range.first() && hash(at) <= range.last() && liveRuns.contains(run(at))) {
            table.add(hash(at), run(at), raw.array(), start(at), length(at));
          }
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private int readIndex() throws IOException {
    int blocks =
        read(Records.allocate(Integer.BYTES), shardFile.bytes() - Integer.BYTES, Integer.BYTES)
            .getInt(0);
    long bytes = (long) blocks * ENTRY_BYTES + Integer.BYTES;
    if (blocks < 0 || bytes > Math.min(shardFile.bytes(), Integer.MAX_VALUE)) {
      throw ShardFiles.damaged(files.root(), shardFile, "has no index");
    }
    index = read(index, shardFile.bytes() - bytes, (int) bytes);
    verify(index, (int) bytes, shardFile.checksum());
    return blocks;
  }

  private void readBlock(int block) throws IOException {
    entry = block * ENTRY_BYTES;
    count = index.getInt(entry + 16);
    stored = read(stored, index.getLong(entry + 8), index.getInt(entry + 24));
    verify(stored, index.getInt(entry + 24), index.getInt(entry + 28));
    unpacked = false;
  }

  private ByteBuffer read(ByteBuffer reusable, long position, int length) throws IOException {
    ByteBuffer into = reusable.capacity() >= length ? reusable : Records.allocate(length);
    in.seek(position);
    in.readFully(into.array(), 0, length);
    return into;
  }

  private void verify(ByteBuffer bytes, int length, int checksum) throws IOException {
    if (Records.checksum(bytes.array(), length) != checksum) {
      throw ShardFiles.damaged(files.root(), shardFile, "fails its checksum");
    }
  }

  private long firstHash(int block) {
    return index.getLong(block * ENTRY_BYTES);
  }

  private long hash(int at) {
    return stored.getLong(at * Long.BYTES);
  }

  /** Also unpacks the block, which {@link #start} and {@link #length} need. */
  private int run(int at) {
    if (!unpacked) {
      int rawBytes = index.getInt(entry + 20);
      int packed = count * Long.BYTES;
      raw = raw.capacity() >= rawBytes ? raw : Records.allocate(rawBytes);
      LZ4.decompress(stored.array(), packed, index.getInt(entry + 24) - packed, raw.array(), 0);
      unpacked = true;
    }
    return raw.getInt(at * Integer.BYTES);
  }

  private int start(int at) {
    return at == 0 ? 2 * Integer.BYTES * count : raw.getInt((count + at - 1) * Integer.BYTES);
  }

  private int length(int at) {
    return raw.getInt((count + at) * Integer.BYTES) - start(at);
  }
}
