package io.bloomfold.internal.lines;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Reads a line file the way every command does. A UTF-8 byte-order mark, CRLF and a missing last
 * newline change nothing, blank lines are skipped, and all other bytes pass through undecoded. The
 * mark is dropped from the start of any line, since that is where {@code cat} leaves a later
 * file's.
 *
 * <p>The current line is a range of {@link #bytes()}, valid until the next call of {@link #next()}.
 */
public final class LineReader implements Closeable {
  public static final int MAX_LINE_BYTES = 16 << 20;

  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};
  private static final int MAX_RAW_BYTES = BYTE_ORDER_MARK.length + MAX_LINE_BYTES + 1;
  private static final long EACH_BYTE = 0x0101010101010101L;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final InputStream in;
  private final String name;
  private final long end;
  private byte[] buffer = new byte[1 << 16];
  private long bufferPosition;
  private int unread;
  private int limit;
  private int start;
  private int length;
  private int innerMarkBytes;
  private boolean insideForeignLine;

  /** Reads a whole stream. The name is for error messages. */
  public LineReader(InputStream in, String name) {
    this(in, name, 0, Long.MAX_VALUE);
  }

  /**
   * Reads the lines that start at or after byte {@code from} of a file and before byte {@code to},
   * so that adjoining ranges give each line once.
   *
   * @param in the file, positioned at {@link #seekPosition seekPosition(from)}
   */
  public LineReader(InputStream in, String name, long from, long to) {
    this.in = in;
    this.name = name;
    this.end = to;
    this.bufferPosition = seekPosition(from);
    this.insideForeignLine = from > 0;
  }

  /** Only the byte before a range tells whether a line starts with it. */
  public static long seekPosition(long from) {
    return Math.max(0, from - 1);
  }

  /** Returns the error for a file with a NUL byte. */
  public static IOException notText(String name, long offset) {
    return new IOException(
        "%s has a NUL byte at offset %s, so it is UTF-16, binary or compressed; save it as UTF-8 text, or give a compressed file its extension"
            .formatted(name, offset));
  }

  /** Moves to the next line that is not blank, and returns false if there is none. */
  public boolean next() throws IOException {
    while (bufferPosition + unread < end && nextRaw()) {
      if (insideForeignLine) {
        insideForeignLine = false;
      } else if (trim()) {
        return true;
      }
    }
    return false;
  }

  /** Says where the current line is, for an error message. */
  public String where() {
    return name + ", offset " + (bufferPosition + start);
  }

  public byte[] bytes() {
    return buffer;
  }

  public int start() {
    return start;
  }

  public int length() {
    return length;
  }

  /** Returns how many bytes before {@link #start()} are marks other than the file's first. */
  int innerMarkBytes() {
    return innerMarkBytes;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private boolean nextRaw() throws IOException {
    int newline = findNewline(unread);
    while (newline < 0) {
      int searched = limit - unread;
      if (searched > MAX_RAW_BYTES) {
        throw tooLong(unread);
      }
      if (!refill()) {
        start = unread;
        length = searched;
        unread = limit;
        if (bufferPosition + start == 0 && !insideForeignLine) {
          requireNoInnerReturn();
        }
        return searched > 0;
      }
      newline = findNewline(unread + searched);
    }
    start = unread;
    length = newline - unread;
    unread = newline + 1;
    return true;
  }

  /** A file with no LF would be one key if its lines ended in CR, as old Macs' did. */
  private void requireNoInnerReturn() throws IOException {
    for (int i = start; i < start + length - 1; i++) {
      if (buffer[i] == '\r') {
        throw new IOException(name + " ends its lines with CR alone; save it with LF or CRLF");
      }
    }
  }

  /** Strips what is not part of the key, and returns whether anything but blanks is left. */
  private boolean trim() throws IOException {
    int mark = BYTE_ORDER_MARK.length;
    innerMarkBytes = 0;
    while (length >= mark
        && buffer[start] == BYTE_ORDER_MARK[0]
        && Arrays.equals(buffer, start, start + mark, BYTE_ORDER_MARK, 0, mark)) {
      innerMarkBytes += bufferPosition + start == 0 ? 0 : mark;
      start += mark;
      length -= mark;
    }
    if (length > 0 && buffer[start + length - 1] == '\r') {
      length--;
    }
    if (length > MAX_LINE_BYTES) {
      throw tooLong(start);
    }
    for (int i = start; i < start + length; i++) {
      if (buffer[i] != ' ' && buffer[i] != '\t') {
        return true;
      }
    }
    return false;
  }

  /** One scan, eight bytes at a time, finds both newlines and NUL bytes: each is below 11. */
  private int findNewline(int from) throws IOException {
    byte[] bytes = buffer;
    for (int at = from; at < limit; at++) {
      for (; at + Long.BYTES < limit; at += Long.BYTES) {
        long word = (long) LONGS.get(bytes, at);
        long low = (word - 11 * EACH_BYTE) & ~word & (EACH_BYTE << 7);
        if (low != 0) {
          at += Long.numberOfTrailingZeros(low) >>> 3;
          break;
        }
      }
      if (bytes[at] == '\n') {
        return at;
      }
      if (bytes[at] == 0) {
        throw notText(name, bufferPosition + at);
      }
    }
    return -1;
  }

  /** Keeps the unread bytes and reads more after them. Returns false at the end of the stream. */
  private boolean refill() throws IOException {
    if (unread > 0) {
      System.arraycopy(buffer, unread, buffer, 0, limit - unread);
      bufferPosition += unread;
      limit -= unread;
      unread = 0;
    } else if (limit == buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.min(2 * buffer.length, MAX_RAW_BYTES + 1));
    }
    int count;
    try {
      count = in.read(buffer, limit, buffer.length - limit);
    } catch (IOException e) {
      throw new IOException("cannot read " + name + ": " + e.getMessage(), e);
    }
    limit += Math.max(0, count);
    return count >= 0;
  }

  private IOException tooLong(int at) {
    return new IOException(
        name + " has a line longer than the limit of 16 MiB at offset " + (bufferPosition + at));
  }
}
