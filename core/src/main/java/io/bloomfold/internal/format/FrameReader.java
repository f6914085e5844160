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
  private ByteBuffer buffer = Records.allocate(0);
  private long frames;
  private long lastIndex = -1;

  public FrameReader(InputStream in) throws IOException {
    this.in = in;
    ByteBuffer record = Records.allocate(Header.BYTES);
    header = Header.decode(record.limit(in.readNBytes(record.array(), 0, Header.BYTES)));
    Records.chain(chain, record);
  }

  public Header header() {
    return header;
  }

  /** Returns the next frame, which is valid until the next call, or null after the end mark. */
  public @Nullable Frame next() throws IOException {
    ByteBuffer record = Records.allocate(Records.FRAME_BYTES);
    readFully(record.array(), Records.FRAME_BYTES);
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
    if (buffer.capacity() < padded) {
      buffer = Records.allocate(padded);
    }
    readFully(buffer.array(), padded);
    if (Records.checksum(buffer.array(), padded) != checksum) {
      throw new FilterFormatException(
          "damaged filter: the checksum of frame " + frames + "'s data is wrong");
    }
    return buffer.clear().limit(length);
  }

  private void readFully(byte[] into, int length) throws IOException {
    if (in.readNBytes(into, 0, length) < length) {
      throw new FilterFormatException("truncated filter: it ends inside frame " + frames);
    }
  }
}
