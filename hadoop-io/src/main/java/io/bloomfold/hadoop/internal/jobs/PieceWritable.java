package io.bloomfold.hadoop.internal.jobs;

import io.bloomfold.internal.format.Records;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.io.Writable;

/** A piece of a build. Each read makes a new array, so a reducer may keep the last one. */
public final class PieceWritable implements Writable {
  private long[] piece = new long[0];

  long[] get() {
    return piece;
  }

  PieceWritable set(long[] piece) {
    this.piece = piece;
    return this;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    ByteBuffer bytes = Records.allocate(piece.length * Long.BYTES);
    bytes.asLongBuffer().put(piece);
    out.writeInt(piece.length);
    out.write(bytes.array());
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    piece = new long[in.readInt()];
    ByteBuffer bytes = Records.allocate(piece.length * Long.BYTES);
    in.readFully(bytes.array());
    bytes.asLongBuffer().get(piece);
  }
}
