package io.bloomfold.hadoop.internal.state.keys;

import io.bloomfold.hadoop.internal.files.Disk;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.internal.format.Records;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.util.zip.CRC32C;
import org.apache.hadoop.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/** Reads ranges of one file of a state. It is opened on the first read. */
public final class RangeReader implements Closeable {
  private static final int LONGEST_SPAN = 4 << 20;

  /** Up to this many bytes between two ranges cost less than a request of its own. */
  private static final int LOCAL_GAP = 4 << 10;

  private static final int REMOTE_GAP = 1 << 20;

  final StoredFile file;
  private final StateFiles files;
  private final boolean local;
  private @Nullable FileChannel channel;
  private @Nullable FSDataInputStream stream;
  private ByteBuffer buffer = Records.allocate(0);
  private long requests;
  private long bytesRead;

  /** Takes one of several ranges, which starts at a position of a buffer. */
  interface Visitor {
    void visit(int range, ByteBuffer bytes, int at) throws IOException;
  }

  public RangeReader(StateFiles files, StoredFile file) {
    this.files = files;
    this.file = file;
    this.local = Locations.isLocal(files.root());
  }

  /** Returns a file's tail, verified. */
  public static InputStream tailOf(StateFiles files, StoredFile file) throws IOException {
    try (RangeReader reader = new RangeReader(files, file)) {
      return new ByteArrayInputStream(reader.tail().array(), 0, file.tail());
    }
  }

  /** Returns a range as a buffer from 0 to its limit, which is valid until the next read. */
  public ByteBuffer read(long start, long end) throws IOException {
    if (start < 0 || end < start || end > file.bytes() || end - start > Integer.MAX_VALUE - 8) {
      throw files.damaged(file, "points outside itself");
    }
    int length = (int) (end - start);
    buffer =
        buffer.capacity() >= length
            ? buffer
            : Records.allocate(Math.max(length, Math.min(2 * buffer.capacity(), LONGEST_SPAN)));
    buffer.clear().limit(length);
    try {
      if (local) {
        readLocal(start);
      } else {
        readRemote(start);
      }
    } catch (FileNotFoundException | NoSuchFileException e) {
      throw new IOException(
          "%s is missing. If another run has changed the state since this call began, make the call again; otherwise the state is damaged, and needs a backup"
              .formatted(Locations.display(files.path(file.name()))));
    } catch (EOFException e) {
      throw files.damaged(file, "is cut short");
    }
    requests++;
    bytesRead += length;
    return buffer.position(0);
  }

  ByteBuffer tail() throws IOException {
    ByteBuffer tail = read(file.bytes() - file.tail(), file.bytes());
    verify(tail, 0, file.tail(), file.checksum());
    return tail;
  }

  /** Visits ranges that are in order, and may repeat. Those that lie close share one read. */
  void readAll(long[] starts, long[] ends, int count, Visitor visitor) throws IOException {
    int gap = local ? LOCAL_GAP : REMOTE_GAP;
    for (int from = 0, to = 1; from < count; from = to++) {
      while (to < count
          && starts[to] - ends[to - 1] <= gap
          && ends[to] - starts[from] <= LONGEST_SPAN) {
        to++;
      }
      ByteBuffer span = read(starts[from], ends[to - 1]);
      for (int range = from; range < to; range++) {
        visitor.visit(range, span, Math.toIntExact(starts[range] - starts[from]));
      }
    }
  }

  void verify(ByteBuffer bytes, int at, int length, int checksum) throws IOException {
    CRC32C crc = new CRC32C();
    crc.update(bytes.array(), at, length);
    if ((int) crc.getValue() != checksum) {
      throw files.damaged(file, "fails its checksum");
    }
  }

  @Override
  public void close() throws IOException {
    files.count(new Traffic(requests, bytesRead, 0));
    Closeable opened = local ? channel : stream;
    if (opened != null) {
      opened.close();
    }
  }

  private void readLocal(long start) throws IOException {
    if (channel == null) {
      channel = FileChannel.open(Locations.toLocal(files.path(file.name())));
    }
    while (buffer.hasRemaining()) {
      if (channel.read(buffer, start + buffer.position()) < 0) {
        throw new EOFException();
      }
    }
  }

  private void readRemote(long start) throws IOException {
    if (stream == null) {
      stream = Disk.openForRanges(files.system(), files.path(file.name()), file.bytes());
    }
    stream.readFully(start, buffer.array(), 0, buffer.limit());
  }
}
