package io.bloomfold.hadoop.internal.jobs;

import io.bloomfold.KeyHash;
import io.bloomfold.KeyType;
import java.util.Set;
import org.apache.hadoop.io.BinaryComparable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;

/** How a record's key becomes the 64-bit value of the same key in the core. */
public final class RecordKey {
  private static final Set<Class<?>> INTEGERS =
      Set.of(
          IntWritable.class,
          LongWritable.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class);

  private RecordKey() {}

  /** Returns the type of a class's keys, or refuses the class. */
  public static KeyType type(Class<?> key) {
    if (INTEGERS.contains(key)) {
      return KeyType.INTEGER;
    } else if (BinaryComparable.class.isAssignableFrom(key)
        || CharSequence.class.isAssignableFrom(key)
        || key == byte[].class) {
      return KeyType.BYTES;
    }
    throw new IllegalArgumentException(
        "a key must be a Text, BytesWritable, IntWritable or LongWritable, but is a "
            + key.getName());
  }

  /** Returns the value of a key whose class has a {@link #type}. */
  public static long value(Object key) {
    if (key instanceof BinaryComparable bytes) {
      // A reused Writable's array is longer than its content.
      return KeyHash.of(bytes.getBytes(), 0, bytes.getLength());
    } else if (key instanceof LongWritable number) {
      return number.get();
    } else if (key instanceof IntWritable number) {
      return number.get();
    } else if (key instanceof CharSequence text) {
      return KeyHash.of(text);
    }
    return key instanceof byte[] bytes ? KeyHash.of(bytes) : ((Number) key).longValue();
  }
}
