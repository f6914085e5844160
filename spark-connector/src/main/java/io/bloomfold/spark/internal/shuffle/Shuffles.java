package io.bloomfold.spark.internal.shuffle;

import java.io.Serializable;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.PartitionPruningRDD;
import org.apache.spark.rdd.ShuffledRDD;
import scala.reflect.ClassTag;

/** Moves arrays of bytes or longs between partitions. */
public final class Shuffles {
  private Shuffles() {}

  /** Returns a range of an RDD's partitions. */
  public static <T> JavaRDD<T> range(JavaRDD<T> all, int from, int to) {
    scala.Function1<Object, Object> inRange =
        (scala.Function1<Object, Object> & Serializable)
            index -> (int) index >= from && (int) index < to;
    return JavaRDD.fromRDD(PartitionPruningRDD.create(all.rdd(), inRange), all.classTag());
  }

  /** Sends each array to the partition that its key names. */
  public static <A> JavaRDD<A> send(JavaPairRDD<Integer, A> arrays, int partitions) {
    ClassTag<A> tag = arrays.vClassTag();
    ShuffledRDD<Integer, A, A> sent =
        new ShuffledRDD<>(
            arrays.rdd(), new HashPartitioner(partitions), arrays.kClassTag(), tag, tag);
    return JavaPairRDD.fromRDD(sent.setSerializer(new ArraySerializer()), arrays.kClassTag(), tag)
        .values();
  }
}
