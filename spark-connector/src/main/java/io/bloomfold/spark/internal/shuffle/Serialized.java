package io.bloomfold.spark.internal.shuffle;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;

/**
 * Carries a value to or from a task as bytes, which Kryo takes with no registration. It is written
 * by Java's serialization, which is here extended to public records that do not declare it.
 */
public final class Serialized {
  private Serialized() {}

  /** Stands in the stream for a record that is not serializable. */
  private record Components(Class<?> type, List<Object> values) implements Serializable {
    private Object readResolve() throws ReflectiveOperationException {
      Class<?>[] types =
          Stream.of(type.getRecordComponents())
              .map(RecordComponent::getType)
              .toArray(Class<?>[]::new);
      return type.getConstructor(types).newInstance(values.toArray());
    }
  }

  private static final class RecordStream extends ObjectOutputStream {
    RecordStream(OutputStream out) throws IOException {
      super(out);
      enableReplaceObject(true);
    }

    @Override
    protected Object replaceObject(Object value) throws IOException {
      if (value instanceof Serializable || !(value instanceof Record)) {
        return value;
      }
      List<Object> values = new ArrayList<>();
      for (RecordComponent component : value.getClass().getRecordComponents()) {
        try {
          values.add(component.getAccessor().invoke(value));
        } catch (ReflectiveOperationException e) {
          throw new IOException(e);
        }
      }
      return new Components(value.getClass(), values);
    }
  }

  public static byte[] write(Object value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (RecordStream out = new RecordStream(bytes)) {
      out.writeObject(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static <T> T read(byte[] bytes, Class<T> type) {
    try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
      return type.cast(in.readObject());
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("cannot read a task's " + type.getSimpleName(), e);
    }
  }

  public static <T> List<T> read(List<byte[]> written, Class<T> type) {
    return written.stream().map(bytes -> read(bytes, type)).toList();
  }

  /** Brings an RDD's elements to the driver. */
  public static <T> List<T> collect(JavaRDD<T> values, Class<T> type) {
    return read(values.map(Serialized::write).collect(), type);
  }
}
