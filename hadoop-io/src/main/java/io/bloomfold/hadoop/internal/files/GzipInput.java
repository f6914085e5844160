package io.bloomfold.hadoop.internal.files;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.io.compress.Decompressor;
import org.apache.hadoop.io.compress.zlib.BuiltInGzipDecompressor;

/**
 * The members of a gzip file, one after another. Zeros may follow the last, as tapes and block
 * devices leave them and as {@code gzip -d} allows. Hadoop's stream refuses those, and the JDK's
 * takes anything that follows, even the start of a member that is cut short.
 */
final class GzipInput extends InputStream {
  private final InputStream packed;
  private final Decompressor member = new BuiltInGzipDecompressor();
  private final byte[] buffer = new byte[1 << 16];
  private int limit;
  private boolean ended;

  GzipInput(InputStream packed) {
    this.packed = packed;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    while (!ended) {
      int count = member.decompress(bytes, offset, length);
      if (count > 0 || length == 0) {
        return count;
      } else if (member.finished()) {
        ended = !startNextMember();
      } else if (member.needsInput()) {
        if (!refill()) {
          throw new EOFException();
        }
        member.setInput(buffer, 0, limit);
      }
    }
    return -1;
  }

  private boolean startNextMember() throws IOException {
    int next = limit - member.getRemaining();
    if (next == limit) {
      next = 0;
      if (!refill()) {
        return false;
      }
    }
    if (buffer[next] == 0) {
      requireZerosFrom(next);
      return false;
    }
    member.reset();
    member.setInput(buffer, next, limit - next);
    return true;
  }

  /** Zeros that are followed by more data are refused, since they may have overwritten members. */
  private void requireZerosFrom(int first) throws IOException {
    int next = first;
    do {
      for (; next < limit; next++) {
        if (buffer[next] != 0) {
          throw new IOException("it is damaged: other bytes follow the zeros after its gzip data");
        }
      }
      next = 0;
    } while (refill());
  }

  private boolean refill() throws IOException {
    limit = packed.readNBytes(buffer, 0, buffer.length);
    return limit > 0;
  }

  @Override
  public void close() throws IOException {
    member.end();
    packed.close();
  }
}
