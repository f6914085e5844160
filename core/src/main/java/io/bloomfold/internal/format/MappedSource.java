package io.bloomfold.internal.format;

import io.bloomfold.internal.table.BlockArray;
import io.bloomfold.internal.table.LongSet;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a filter's records from a file, and leaves its slices where they are. */
public final class MappedSource implements FrameSource {
  /** One mapping holds under 2 GiB, so a file is mapped in windows that each end between frames. */
  private static final long WINDOW_BYTES = 1 << 30;

  private final FileChannel file;
  private final boolean verify;
  private @Nullable ByteBuffer window;
  private long windowStart;

  /** With {@code verify} off, the slices' data is not read; the records are checked either way. */
  public MappedSource(FileChannel file, boolean verify) {
    this.file = file;
    this.verify = verify;
  }

  @Override
  public FrameReader open() throws IOException {
    return new FrameReader(Channels.newInputStream(file), this::map, verify);
  }

  @Override
  public BlockArray readBlocks(FrameReader reader, long blocks) throws IOException {
    BlockArrayReader.requireWithinLimit(blocks);
    return new BlockArray(blocks, readWords(reader, blocks));
  }

  @Override
  public LongSet readKeys(FrameReader reader) throws IOException {
    MappedWords words = readWords(reader, SliceCodec.ALL_KEYS);
    return new LongSet(words, words.slices());
  }

  @Override
  public boolean isAtEnd() throws IOException {
    return file.position() == file.size();
  }

  private MappedWords readWords(FrameReader reader, long blocks) throws IOException {
    List<Frame> frames = new ArrayList<>();
    for (Frame frame = reader.next(); frame != null; frame = reader.next()) {
      int length = SliceCodec.requireFit(frame, blocks);
      if (verify) {
        SliceCodec.requireValid(frame, length);
      }
      frames.add(frame);
    }
    return new MappedWords(frames);
  }

  /** Returns the file's next bytes, or fewer if it ends. */
  private ByteBuffer map(int length) throws IOException {
    long start = file.position();
    if (window == null || start + length > windowStart + window.capacity()) {
      windowStart = start;
      window =
          file.map(
              FileChannel.MapMode.READ_ONLY, start, Math.min(WINDOW_BYTES, file.size() - start));
    }
    int at = (int) (start - windowStart);
    int available = Math.min(length, window.capacity() - at);
    file.position(start + available);
    return window.slice(at, available).order(ByteOrder.LITTLE_ENDIAN);
  }
}
