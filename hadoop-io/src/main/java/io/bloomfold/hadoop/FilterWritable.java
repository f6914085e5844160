package io.bloomfold.hadoop;

import static java.util.Objects.requireNonNull;

import io.bloomfold.Filter;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.DataOutputOutputStream;
import org.apache.hadoop.io.Writable;
import org.jspecify.annotations.Nullable;

/**
 * A filter of any kind as a {@link Writable}, whose bytes are those of {@link Filter#writeTo}. Each
 * {@link #readFields} makes a new filter, so one that {@link #get} returned stays valid when Hadoop
 * reuses this object. A record holds under 2 GiB; {@link FilterSliceWritable} has no such limit.
 */
public final class FilterWritable implements Writable {
  private @Nullable Filter filter;

  /** Makes an empty holder, to read into. */
  public FilterWritable() {}

  /** Holds a filter, without copying it. */
  public FilterWritable(Filter filter) {
    set(filter);
  }

  /** Holds another filter, without copying it. */
  public void set(Filter filter) {
    this.filter = requireNonNull(filter);
  }

  /**
   * Returns the filter.
   *
   * @throws IllegalStateException if none was set, or the last read failed
   */
  public Filter get() {
    if (filter == null) {
      throw new IllegalStateException("this FilterWritable holds no filter; set or read one first");
    }
    return filter;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    if (out instanceof DataOutputBuffer && get().heapBytes() >= Integer.MAX_VALUE) {
      throw new IOException(
          "a filter of %s bytes is over a record's limit of 2 GiB; use FilterSliceWritable"
              .formatted(get().heapBytes()));
    }
    get().writeTo(DataOutputOutputStream.constructOutputStream(out));
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    filter = null;
    filter = Filter.readFrom(in instanceof InputStream stream ? stream : new DataInputBytes(in));
  }

  @Override
  public String toString() {
    return String.valueOf(filter);
  }

  /** A filter's reader never asks for more than is there, so each read can be a full one. */
  private static final class DataInputBytes extends InputStream {
    private final DataInput in;

    DataInputBytes(DataInput in) {
      this.in = in;
    }

    @Override
    public int read() throws IOException {
      return in.readUnsignedByte();
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      in.readFully(bytes, offset, length);
      return length;
    }
  }
}
