package io.bloomfold.internal.format;

import io.bloomfold.FilterFormatException;
import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.table.BlockArray;
import io.bloomfold.internal.table.LongSet;
import io.bloomfold.internal.table.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Reads headers and their frames, checks every byte, and consumes nothing past an end mark. Each
 * kind of filter reads itself once, through this class, and so works on a stream or mapped.
 */
public abstract class FrameReader {
  final InputStream in;
  final boolean verifyPayloads;
  private final CRC32C chain = new CRC32C();
  private long frames;
  private long lastIndex;

  FrameReader(InputStream in, boolean verifyPayloads) {
    this.in = in;
    this.verifyPayloads = verifyPayloads;
  }

  /** Reads the next header, which starts a new series of frames. */
  public Header readHeader() throws IOException {
    ByteBuffer record = Records.allocate(Header.BYTES);
    Header header = Header.decode(record.limit(in.readNBytes(record.array(), 0, Header.BYTES)));
    frames = 0;
    lastIndex = -1;
    chain.reset();
    Records.chain(chain, record);
    return header;
  }

  /** Reads the frames after a header, to the end mark, as an array of blocks. */
  public abstract BlockArray readBlocks(long blocks) throws IOException;

  /** Reads the frames after a header, to the end mark, as an exact set. */
  public abstract LongSet readKeys() throws IOException;

  /** Returns whether all bytes have been read. */
  public boolean isAtEnd() throws IOException {
    return in.read() < 0;
  }

  /** Gives the input's next bytes, or fewer if it ends. */
  abstract ByteBuffer nextBytes(int length) throws IOException;

  /** Returns the next frame, which is valid until the next call, or null after the end mark. */
  @Nullable Frame next() throws IOException {
    ByteBuffer record = Records.allocate(Records.FRAME_BYTES);
    requireWhole(in.readNBytes(record.array(), 0, Records.FRAME_BYTES), Records.FRAME_BYTES);
    Records.verify(record, "frame " + frames);
    long index = record.getLong();
    int encoding = record.getInt();
    int length = record.getInt();
    int checksum = record.getInt();
    Header.requireKnown("frame flags", record.getLong(), 0);
    if (encoding == Records.END) {
      if (index != frames || length != 0 || checksum != (int) chain.getValue()) {
        throw new FilterFormatException(
            "damaged filter: the end mark does not match the " + frames + " frames before it");
      }
      return null;
    }
    if (index <= lastIndex || length <= 0 || length > Slice.BYTES) {
      throw new FilterFormatException(
          "damaged filter: frame " + frames + " has index " + index + " and length " + length);
    }
    Frame frame = new Frame(index, encoding, readPayload(length, checksum));
    Records.chain(chain, record);
    lastIndex = index;
    frames++;
    return frame;
  }

  private ByteBuffer readPayload(int length, int checksum) throws IOException {
    int padded = Records.padded(length);
    ByteBuffer payload = nextBytes(padded);
    requireWhole(payload.limit(), padded);
    if (verifyPayloads && Records.checksum(payload) != checksum) {
      throw new FilterFormatException(
          "damaged filter: the checksum of frame " + frames + "'s data is wrong");
    }
    return payload.limit(length);
  }

  private void requireWhole(int arrived, int wanted) throws FilterFormatException {
    if (arrived < wanted) {
      throw new FilterFormatException("truncated filter: it ends inside frame " + frames);
    }
  }

  static void requireWithinLimit(long blocks) throws FilterFormatException {
    if (blocks > BlockArray.MAX_BLOCKS) {
      throw tooLarge(blocks, "the limit of 16 GiB");
    }
  }

  static FilterFormatException tooLarge(long blocks, String limit) {
    return new FilterFormatException(
        "cannot load a filter of " + blocks * Block.BYTES + " bytes: that is more than " + limit);
  }
}
