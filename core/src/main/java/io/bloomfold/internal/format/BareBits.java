package io.bloomfold.internal.format;

import io.bloomfold.FilterFormatException;
import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.table.BlockArray;
import io.bloomfold.internal.table.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/** A filter's blocks as bytes, with no header, frames or checksums. */
public final class BareBits {
  private BareBits() {}

  public static void write(BlockArray array, OutputStream out) throws IOException {
    ByteBuffer bytes = Records.allocate(Slice.length(array.blocks(), 0) * Long.BYTES);
    for (int index = 0; index < array.sliceCount(); index++) {
      Slice slice = array.slice(index);
      bytes.asLongBuffer().put(slice.words, slice.offset, slice.length);
      out.write(bytes.array(), 0, slice.length * Long.BYTES);
    }
  }

  public static BlockArray read(long blocks, InputStream in) throws IOException {
    BlockArray array = new BlockArray(blocks);
    ByteBuffer bytes = Records.allocate(Slice.length(blocks, 0) * Long.BYTES);
    for (int index = 0; index < array.sliceCount(); index++) {
      Slice slice = Slice.allocate(Slice.length(blocks, index));
      int arrived = in.readNBytes(bytes.array(), 0, slice.length * Long.BYTES);
      if (arrived < slice.length * Long.BYTES) {
        throw new FilterFormatException(
            "truncated filter: it has %s of its shape's %s bytes"
                .formatted((long) index * Slice.BYTES + arrived, blocks * Block.BYTES));
      }
      bytes.asLongBuffer().get(slice.words);
      array.update(index, slice, Slice::or);
    }
    return array;
  }
}
