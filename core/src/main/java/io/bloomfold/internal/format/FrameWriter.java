package io.bloomfold.internal.format;

import io.bloomfold.internal.table.BlockArray;
import io.bloomfold.internal.table.LongSet;
import io.bloomfold.internal.table.Slice;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32C;

/** Writes a header, frames and an end mark. It neither buffers nor closes the stream. */
public final class FrameWriter {
  private final OutputStream out;
  private final CRC32C chain = new CRC32C();
  private long frames;

  private FrameWriter(OutputStream out, Header header) throws IOException {
    this.out = out;
    writeRecord(header.encode());
  }

  /** Writes a whole filter whose body is one array of blocks. */
  public static void write(OutputStream out, Header header, BlockArray array) throws IOException {
    write(out, header, array, UnaryOperator.identity());
  }

  /** Writes a whole filter whose body is an exact set. */
  public static void write(OutputStream out, Header header, LongSet keys) throws IOException {
    FrameWriter writer = new FrameWriter(out, header);
    ByteBuffer buffer = Records.allocate(Slice.BYTES);
    for (long index : keys.slices()) {
      writer.write(SliceCodec.encodeKeys(index, keys.positions(index), buffer));
    }
    writer.end();
  }

  /** Writes an array of blocks, and passes each slice through {@code snapshot} first. */
  public static void write(
      OutputStream out, Header header, BlockArray array, UnaryOperator<Slice> snapshot)
      throws IOException {
    FrameWriter writer = new FrameWriter(out, header);
    ByteBuffer buffer = Records.allocate(Slice.length(array.blocks(), 0) * Long.BYTES);
    for (int index = 0; index < array.sliceCount(); index++) {
      if (!array.isEmpty(index)) {
        writer.write(SliceCodec.encode(index, snapshot.apply(array.slice(index)), buffer));
      }
    }
    writer.end();
  }

  /** Writes a frame whose payload's array has room for the padding. */
  private void write(Frame frame) throws IOException {
    if (!frame.payload().hasRemaining()) {
      return;
    }
    byte[] payload = frame.payload().array();
    int length = frame.payload().limit();
    int padded = Records.padded(length);
    Arrays.fill(payload, length, padded, (byte) 0);
    writeFrameRecord(frame.index(), frame.encoding(), length, Records.checksum(payload, padded));
    out.write(payload, 0, padded);
    frames++;
  }

  private void end() throws IOException {
    writeFrameRecord(frames, Records.END, 0, (int) chain.getValue());
  }

  private void writeFrameRecord(long index, int encoding, int length, int checksum)
      throws IOException {
    ByteBuffer record = Records.allocate(Records.FRAME_BYTES);
    writeRecord(
        Records.seal(record.putLong(index).putInt(encoding).putInt(length).putInt(checksum)));
  }

  private void writeRecord(ByteBuffer record) throws IOException {
    Records.chain(chain, record);
    out.write(record.array());
  }
}
