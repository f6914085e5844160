package io.bloomfold.internal.format;

import io.bloomfold.FilterFormatException;
import io.bloomfold.internal.table.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads a header and its frames, checks every byte, and consumes nothing past the end mark. */
public final class FrameReader {
  private final InputStream in;
  private final Header header;
  private final CRC32C chain = new CRC32C();
  private final Payloads payloads;
  private final boolean verifyPayloads;
  private long frames;
  private long lastIndex = -1;

  FrameReader(InputStream in) throws IOException {
    this(in, new Copied(in), true);
  }

  FrameReader(InputStream in, Payloads payloads, boolean verifyPayloads) throws IOException {
    this.in = in;
    this.payloads = payloads;
    this.verifyPayloads = verifyPayloads;
    ByteBuffer record = Records.allocate(Header.BYTES);
    header = Header.decode(record.limit(in.readNBytes(record.array(), 0, Header.BYTES)));
    Records.chain(chain, record);
  }

  public Header header() {
    return header;
  }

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
    ByteBuffer payload = payloads.next(padded);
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

  /** Gives the input's next bytes, or fewer if it ends. */
  interface Payloads {
    ByteBuffer next(int length) throws IOException;
  }

  /** Copies payloads from a stream into one buffer. */
  private static final class Copied implements Payloads {
    private final InputStream in;
    private ByteBuffer buffer = Records.allocate(0);

    Copied(InputStream in) {
      this.in = in;
    }

    @Override
    public ByteBuffer next(int length) throws IOException {
      if (buffer.capacity() < length) {
        buffer = Records.allocate(length);
      }
      return buffer.clear().limit(in.readNBytes(buffer.array(), 0, length));
    }
  }
}
