package io.bloomfold.spark.internal.shuffle;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import org.apache.spark.serializer.DeserializationStream;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import scala.reflect.ClassTag;

/**
 * Writes a shuffle's int keys and arrays as they are. A task opens a stream for each destination:
 * with Kryo each costs milliseconds, and with Java's serialization each keeps a hundred arrays
 * alive.
 */
final class ArraySerializer extends Serializer implements Serializable {
  private static final long serialVersionUID = 1;

  private static final int KEY = 0;
  private static final int BYTES = 1;
  private static final int LONGS = 2;

  @Override
  public boolean supportsRelocationOfSerializedObjects() {
    return true;
  }

  @Override
  public SerializerInstance newInstance() {
    return new Instance();
  }

  private interface Step {
    void run() throws IOException;
  }

  private static void run(Step step) {
    try {
      step.run();
    } catch (IOException e) {
      throw ArraySerializer.<RuntimeException>undeclared(e);
    }
  }

  /**
   * Scala declares no exceptions, and Spark knows a stream's end and a failed fetch by their types.
   */
  @SuppressWarnings("unchecked") // The cast only hides the exception's type from the compiler.
  private static <E extends Exception> RuntimeException undeclared(IOException failure) throws E {
    throw (E) failure;
  }

  private static final class Instance extends SerializerInstance {
    @Override
    public SerializationStream serializeStream(OutputStream out) {
      return new Writer(new DataOutputStream(out));
    }

    @Override
    public DeserializationStream deserializeStream(InputStream in) {
      return new Reader(new DataInputStream(in));
    }

    @Override
    public <T> ByteBuffer serialize(T object, ClassTag<T> tag) {
      throw new UnsupportedOperationException("a shuffle uses only streams");
    }

    @Override
    public <T> T deserialize(ByteBuffer bytes, ClassTag<T> tag) {
      throw new UnsupportedOperationException("a shuffle uses only streams");
    }

    @Override
    public <T> T deserialize(ByteBuffer bytes, ClassLoader loader, ClassTag<T> tag) {
      return deserialize(bytes, tag);
    }
  }

  private static final class Writer extends SerializationStream {
    private final DataOutputStream out;

    Writer(DataOutputStream out) {
      this.out = out;
    }

    @Override
    public <T> SerializationStream writeObject(T object, ClassTag<T> tag) {
      run(() -> write(object));
      return this;
    }

    private void write(Object object) throws IOException {
      if (object instanceof long[] longs) {
        ByteBuffer bytes = ShuffleBuffers.wrap(new byte[longs.length * Long.BYTES]);
        bytes.asLongBuffer().put(longs);
        write(LONGS, bytes.array());
      } else if (object instanceof byte[] bytes) {
        write(BYTES, bytes);
      } else {
        out.write(KEY);
        out.writeInt((Integer) object);
      }
    }

    private void write(int type, byte[] bytes) throws IOException {
      out.write(type);
      out.writeInt(bytes.length);
      out.write(bytes);
    }

    @Override
    public void flush() {
      run(out::flush);
    }

    @Override
    public void close() {
      run(out::close);
    }
  }

  private static final class Reader extends DeserializationStream {
    private final DataInputStream in;
    private boolean atRecord = true;

    Reader(DataInputStream in) {
      this.in = in;
    }

    @Override
    @SuppressWarnings(
        "unchecked") // Spark asks for what it wrote, with no type that could be checked.
    public <T> T readObject(ClassTag<T> tag) {
      try {
        int type = in.readUnsignedByte();
        atRecord = false;
        int number = in.readInt();
        return (T) (type == KEY ? number : readArray(type, number));
      } catch (EOFException end) {
        // Spark would take an end inside a record for the end of the data.
        throw ArraySerializer.<RuntimeException>undeclared(
            atRecord ? end : new IOException("a shuffle block is cut short", end));
      } catch (IOException e) {
        throw ArraySerializer.<RuntimeException>undeclared(e);
      }
    }

    private Object readArray(int type, int length) throws IOException {
      ByteBuffer bytes = ShuffleBuffers.wrap(new byte[length]);
      in.readFully(bytes.array());
      atRecord = true;
      if (type == BYTES) {
        return bytes.array();
      }
      long[] longs = new long[length / Long.BYTES];
      bytes.asLongBuffer().get(longs);
      return longs;
    }

    @Override
    public void close() {
      run(in::close);
    }
  }
}
