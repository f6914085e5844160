package io.bloomfold.spark.internal.build;

import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.ShuffledRDD;
import scala.reflect.ClassTag;

/** Moves arrays of primitives between partitions. */
public final class Shuffles {
  private Shuffles() {}

  /**
   * Sends each array to the partition that its key names. Told the real types, Spark uses Kryo;
   * Java's serialization would keep up to a hundred arrays alive for each destination.
   */
  public static <A> JavaRDD<A> send(JavaPairRDD<Integer, A> arrays, Class<A> type, int partitions) {
    ClassTag<Integer> key = ClassTag.apply(int.class);
    ClassTag<A> value = ClassTag.apply(type);
    ShuffledRDD<Integer, A, A> sent =
        new ShuffledRDD<>(arrays.rdd(), new HashPartitioner(partitions), key, value, value);
    return JavaPairRDD.fromRDD(sent, key, value).values();
  }
}
