package io.bloomfold.hadoop.internal.state.keys;

import io.bloomfold.internal.format.Records;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;

/** Reads a key file of state format 1. */
final class Format1Reader implements EntryReader {
  /** An index entry: first hash, offset, keys, unpacked length, stored length and checksum. */
  private static final int ENTRY_BYTES = 32;

  private final RangeReader reader;
  private final long lastHash;
  private final int bufferBytes;
  private final long blocksEnd;
  private final ByteBuffer index;
  private ByteBuffer buffer = Records.allocate(0);
  private long bufferStart;
  private ByteBuffer raw = Records.allocate(0);
  private int hashes;
  private int count;
  private int at;

  Format1Reader(RangeReader reader, long firstHash, long lastHash, int bufferBytes)
      throws IOException {
    this.reader = reader;
    this.lastHash = lastHash;
    this.bufferBytes = bufferBytes;
    StoredFile file = reader.file;
    long blocks = reader.read(file.bytes() - Integer.BYTES, file.bytes()).getInt(0);
    this.blocksEnd = file.bytes() - Integer.BYTES - blocks * ENTRY_BYTES;
    ByteBuffer tail = reader.read(blocksEnd, file.bytes());
    reader.verify(tail, 0, tail.limit(), file.checksum());
    this.index = Records.allocate(tail.limit()).put(tail).flip();
    while (index.remaining() > 2 * ENTRY_BYTES
        && index.getLong(index.position() + ENTRY_BYTES) <= firstHash) {
      index.position(index.position() + ENTRY_BYTES);
    }
  }

  @Override
  public boolean next(Entry into) throws IOException {
    while (at >= count) {
      if (index.remaining() < ENTRY_BYTES || index.getLong() > lastHash) {
        return false;
      }
      readBlock();
    }
    into.hash = buffer.getLong(hashes + at * Long.BYTES);
    into.run = raw.getInt(at * Integer.BYTES);
    into.lastSeen = into.run;
    int start = at == 0 ? 2 * Integer.BYTES * count : raw.getInt((count + at - 1) * Integer.BYTES);
    into.point(raw.array(), start, raw.getInt((count + at++) * Integer.BYTES) - start);
    return true;
  }

  private void readBlock() throws IOException {
    long offset = index.getLong();
    count = index.getInt();
    int rawBytes = index.getInt();
    int length = index.getInt();
    if (offset + length > bufferStart + buffer.limit()) {
      buffer = reader.read(offset, Math.min(blocksEnd, offset + Math.max(length, bufferBytes)));
      bufferStart = offset;
    }
    hashes = Math.toIntExact(offset - bufferStart);
    reader.verify(buffer, hashes, length, index.getInt());
    int packed = hashes + Objects.checkIndex(count, length / Long.BYTES + 1) * Long.BYTES;
    raw =
        ByteBuffer.wrap(
                KeyBlock.unpack(buffer.array(), packed, hashes + length, rawBytes, raw.array()))
            .order(ByteOrder.LITTLE_ENDIAN);
    at = 0;
  }
}
