package io.bloomfold.hadoop.internal.state.keys;

import io.bloomfold.internal.format.Records;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Reads the blocks of a key file one after another. It needs no page, so it can mend those. */
final class BlockReader implements EntryReader {
  private final RangeReader reader;
  private final long firstHash;
  private final int bufferBytes;
  private final KeyBlock block = new KeyBlock();
  private final long end;
  private long offset;
  private ByteBuffer buffer = Records.allocate(0);
  private int at;
  private int index;

  BlockReader(RangeReader reader, long firstHash, long lastHash, int bufferBytes)
      throws IOException {
    PageIndex pages = PageIndex.read(reader);
    this.reader = reader;
    this.firstHash = firstHash;
    this.bufferBytes = bufferBytes;
    this.offset = pages.blockOffsets()[Math.max(0, Page.floor(pages.firstHashes(), firstHash))];
    this.end = pages.blockOffsets()[Page.floor(pages.firstHashes(), lastHash) + 1];
  }

  @Override
  public boolean next(Entry into) throws IOException {
    while (index == block.count()) {
      if (offset >= end) {
        return false;
      }
      fill(Integer.BYTES);
      int length = buffer.getInt(at);
      fill(length);
      block.open(buffer, at, reader);
      at += length;
      offset += length;
      index = block.find(firstHash);
    }
    block.read(index++, into);
    return true;
  }

  private void fill(int bytes) throws IOException {
    if (buffer.limit() - at < bytes) {
      buffer = reader.read(offset, Math.min(end, offset + Math.max(bytes, bufferBytes)));
      at = 0;
    }
  }
}
