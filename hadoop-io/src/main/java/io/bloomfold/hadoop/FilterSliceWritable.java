package io.bloomfold.hadoop;

import io.bloomfold.Filter;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.hadoop.io.Writable;

/**
 * One numbered slice of a stored filter, of at most 1 MiB. A filter of any kind and size travels as
 * a series of these, and their bytes joined are those of {@link Filter#writeTo}.
 *
 * <pre>{@code
 * FilterSliceWritable.split(filter, slice -> writer.append(NullWritable.get(), slice));
 * Filter same = FilterSliceWritable.join(slice -> reader.next(NullWritable.get(), slice));
 * }</pre>
 */
public final class FilterSliceWritable implements Writable {
  private static final int MOST_BYTES = 1 << 20;

  private final byte[] bytes = new byte[MOST_BYTES];
  private int index;
  private int length;

  /** Takes slices. It is given the same object each time. */
  public interface Sink {
    /** Takes the next slice. */
    void accept(FilterSliceWritable slice) throws IOException;
  }

  /** Gives slices, in order. */
  public interface Source {
    /** Reads the next slice into an object, and returns false if there is none. */
    boolean next(FilterSliceWritable into) throws IOException;
  }

  /** Makes an empty slice, to read into. */
  public FilterSliceWritable() {}

  /** Hands a filter to a sink, slice by slice. */
  public static void split(Filter filter, Sink sink) throws IOException {
    FilterSliceWritable slice = new FilterSliceWritable();
    filter.writeTo(
        new OutputStream() {
          @Override
          public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
          }

          @Override
          public void write(byte[] from, int offset, int count) throws IOException {
            for (int done = 0; done < count; ) {
              if (slice.length == MOST_BYTES) {
                sink.accept(slice);
                slice.index++;
                slice.length = 0;
              }
              int step = Math.min(count - done, MOST_BYTES - slice.length);
              System.arraycopy(from, offset + done, slice.bytes, slice.length, step);
              slice.length += step;
              done += step;
            }
          }
        });
    sink.accept(slice);
  }

  /**
   * Reads the slices of one filter, and no more.
   *
   * @throws IOException if a slice is missing, out of order or damaged
   */
  public static Filter join(Source source) throws IOException {
    FilterSliceWritable slice = new FilterSliceWritable();
    return Filter.readFrom(
        new InputStream() {
          private int expected;
          private int position;

          @Override
          public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
          }

          @Override
          public int read(byte[] into, int offset, int count) throws IOException {
            while (count > 0 && position == slice.length) {
              if (!source.next(slice)) {
                return -1;
              } else if (slice.index != expected++) {
                throw new IOException(
                    "expected slice %s of a filter, but got slice %s"
                        .formatted(expected - 1, slice.index));
              }
              position = 0;
            }
            int step = Math.min(count, slice.length - position);
            System.arraycopy(slice.bytes, position, into, offset, step);
            position += step;
            return step;
          }
        });
  }

  /** Returns the slice's place in its filter, counted from 0. Sort by it after a shuffle. */
  public int index() {
    return index;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeInt(index);
    out.writeInt(length);
    out.write(bytes, 0, length);
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    index = in.readInt();
    int claimed = in.readInt();
    if (claimed < 0 || claimed > MOST_BYTES) {
      throw new IOException("damaged filter slice: it claims " + claimed + " bytes");
    }
    length = claimed;
    in.readFully(bytes, 0, length);
  }
}
