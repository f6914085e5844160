package io.bloomfold.hadoop.internal.state.keys;

import io.bloomfold.BloomFilter;
import io.bloomfold.internal.format.Records;
import io.bloomfold.internal.kernel.Block;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes entries, in the order of their hashes, as a key file. Without an entry there is no file.
 */
public final class KeyFileWriter implements Closeable {
  /** A batch reads only the pages that its keys fall in, which are about 15 KB at this count. */
  private static final int PAGE_ENTRIES = 8192;

  private final StateFiles files;
  private final String name;
  private final int filterBits;
  private final BlockBuilder block = new BlockBuilder();
  private final List<WrittenPage> pages = new ArrayList<>();
  private final ByteArrayOutputStream blockIndex = new ByteArrayOutputStream();
  private @Nullable OutputStream out;
  private long[] hashes = new long[256];
  private int hashCount;
  private long offset;
  private long pageOffset;
  private long entries;
  private long keyBytes;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record WrittenPage(long firstHash, long blockOffset, byte[] bytes) {}

  /** Prepares a file whose filters have about {@code filterBits} bits for each entry. */
  public KeyFileWriter(StateFiles files, String name, int filterBits) {
    this.files = files;
    this.name = name;
    this.filterBits = filterBits;
  }

  public void add(Entry entry) throws IOException {
    if (block.isFullBefore(entry.hash)) {
      endBlock();
      if (hashCount >= PAGE_ENTRIES) {
        endPage();
      }
    }
    block.add(entry);
    hashes = hashCount < hashes.length ? hashes : Arrays.copyOf(hashes, 2 * hashCount);
    hashes[hashCount++] = entry.hash;
    entries++;
    keyBytes += entry.length;
  }

  public long entries() {
    return entries;
  }

  public long keyBytes() {
    return keyBytes;
  }

  /** Completes the file. */
  public Optional<StoredFile> finish() throws IOException {
    if (entries == 0) {
      return Optional.empty();
    }
    endBlock();
    endPage();
    ByteBuffer tail = Records.allocate(pages.size() * PageIndex.ENTRY_BYTES);
    for (WrittenPage page : pages) {
      tail.putLong(page.firstHash).putLong(page.blockOffset).putLong(offset);
      tail.putInt(Records.checksum(page.bytes, page.bytes.length));
      out().write(page.bytes);
      offset += page.bytes.length;
    }
    out().write(tail.array());
    close();
    return Optional.of(files.written(name, offset, tail.array()));
  }

  @Override
  public void close() throws IOException {
    OutputStream opened = out;
    out = null;
    if (opened != null) {
      opened.close();
    }
  }

  private OutputStream out() throws IOException {
    if (out == null) {
      out = files.create(name);
    }
    return out;
  }

  private void endBlock() throws IOException {
    long firstHash = block.firstHash();
    int length = block.flush(out());
    blockIndex.writeBytes(
        Records.allocate(Page.BLOCK_ENTRY_BYTES).putLong(firstHash).putInt(length).array());
    offset += length;
  }

  private void endPage() throws IOException {
    BloomFilter filter =
        BloomFilter.create(Page.shape((long) hashCount * filterBits / Block.BITS + 1));
    for (int i = 0; i < hashCount; i++) {
      filter.addHash(hashes[i]);
    }
    ByteArrayOutputStream page = new ByteArrayOutputStream();
    int blocks = blockIndex.size() / Page.BLOCK_ENTRY_BYTES;
    page.writeBytes(Records.allocate(Integer.BYTES).putInt(blocks).array());
    blockIndex.writeTo(page);
    filter.writeBits(page);
    pages.add(new WrittenPage(hashes[0], pageOffset, page.toByteArray()));
    blockIndex.reset();
    hashCount = 0;
    pageOffset = offset;
  }
}
