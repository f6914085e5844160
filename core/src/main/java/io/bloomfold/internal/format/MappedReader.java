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
public final class MappedReader extends FrameReader {
  /** One mapping holds under 2 GiB, so a file is mapped in windows that each end between frames. */
  private static final long WINDOW_BYTES = 1 << 30;

  private final FileChannel file;
  private @Nullable ByteBuffer window;
  private long windowStart;

  /** With {@code verify} off, the slices' data is not read; the records are checked either way. */
  public MappedReader(FileChannel file, boolean verify) {
    super(Channels.newInputStream(file), verify);
    this.file = file;
  }

  @Override
  public BlockArray readBlocks(long blocks) throws IOException {
    requireWithinLimit(blocks);
    return new BlockArray(blocks, readWords(blocks));
  }

  @Override
  public LongSet readKeys() throws IOException {
    MappedWords words = readWords(SliceCodec.ALL_KEYS);
    return new LongSet(words, words.slices());
  }

  private MappedWords readWords(long blocks) throws IOException {
    List<Frame> frames = new ArrayList<>();
    for (Frame frame = next(); frame != null; frame = next()) {
      int length = SliceCodec.requireFit(frame, blocks);
      if (verifyPayloads) {
        SliceCodec.requireValid(frame, length);
      }
      frames.add(frame);
    }
    return new MappedWords(frames);
  }

  @Override
  ByteBuffer nextBytes(int length) throws IOException {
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
