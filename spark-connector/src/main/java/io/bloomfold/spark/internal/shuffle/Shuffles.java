package io.bloomfold.spark.internal.shuffle;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.PartitionPruningRDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import scala.reflect.ClassTag;

/** Moves arrays of bytes or longs between partitions. */
public final class Shuffles {
  private static final long LONGS = -1;

  private Shuffles() {}

  /** Returns a range of an RDD's partitions. */
  public static <T> JavaRDD<T> range(JavaRDD<T> all, int from, int to) {
    scala.Function1<Object, Object> inRange =
        (scala.Function1<Object, Object> & Serializable)
            index -> (int) index >= from && (int) index < to;
    return JavaRDD.fromRDD(PartitionPruningRDD.create(all.rdd(), inRange), all.classTag());
  }

  /**
   * Sends each array to the partition that its key names. It travels as a row, under the serializer
   * of Spark SQL. A task opens a stream for each destination: with Kryo each costs milliseconds,
   * and with Java's serialization each keeps a hundred arrays alive.
   */
  @SuppressWarnings("unchecked") // Each array arrives with the type that it was sent with.
  public static <A> JavaRDD<A> send(JavaPairRDD<Integer, A> arrays, int partitions) {
    JavaPairRDD<Integer, UnsafeRow> rows = arrays.mapValues(Shuffles::toRow);
    ClassTag<UnsafeRow> tag = rows.vClassTag();
    return new ShuffledRDD<>(
            rows.rdd(), new HashPartitioner(partitions), rows.kClassTag(), tag, tag)
        .setSerializer(new UnsafeRowSerializer(0, null))
        .toJavaRDD()
        .map(sent -> (A) toArray(sent._2()));
  }

  /** Returns a row of whole words: the length of an array of bytes or else LONGS, and the array. */
  private static UnsafeRow toRow(Object array) {
    ByteBuffer words;
    if (array instanceof long[] longs) {
      words = ShuffleBuffers.wrap(new byte[(1 + longs.length) * Long.BYTES]);
      words.asLongBuffer().put(LONGS).put(longs);
    } else {
      byte[] bytes = (byte[]) array;
      words = ShuffleBuffers.wrap(new byte[(2 + bytes.length / Long.BYTES) * Long.BYTES]);
      words.putLong(bytes.length).put(bytes);
    }
    UnsafeRow row = new UnsafeRow(0);
    row.pointTo(words.array(), words.capacity());
    return row;
  }

  /** The serializer reads each row into the start of one buffer, which it then uses again. */
  private static Object toArray(UnsafeRow row) {
    ByteBuffer words = ShuffleBuffers.wrap((byte[]) row.getBaseObject());
    long length = words.getLong();
    if (length != LONGS) {
      return Arrays.copyOfRange(words.array(), Long.BYTES, Long.BYTES + (int) length);
    }
    long[] longs = new long[row.getSizeInBytes() / Long.BYTES - 1];
    words.asLongBuffer().get(longs);
    return longs;
  }
}
