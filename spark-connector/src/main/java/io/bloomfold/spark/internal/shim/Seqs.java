package io.bloomfold.spark.internal.shim;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import scala.Tuple2;
import scala.collection.JavaConverters;

/** Converts between Java's lists and the sequences of Scala 2.12 and 2.13. */
@SuppressWarnings("deprecation") // Scala 2.12 lacks the class that replaces JavaConverters.
public final class Seqs {
  private Seqs() {}

  /** Returns the one class that is a {@code Seq} in both versions' sense. */
  public static <T> scala.collection.immutable.List<T> of(List<? extends T> list) {
    return JavaConverters.asScalaBuffer(Collections.<T>unmodifiableList(list)).toList();
  }

  public static <K, V> scala.collection.immutable.Map<K, V> map(Map<K, V> map) {
    scala.collection.immutable.Map<K, V> all = scala.collection.immutable.Map$.MODULE$.empty();
    for (Map.Entry<K, V> entry : map.entrySet()) {
      all = with(all, entry.getKey(), entry.getValue());
    }
    return all;
  }

  @SuppressWarnings("unchecked") // Java sees Scala 2.13's map as raw once an entry is added.
  public static <K, V> scala.collection.immutable.Map<K, V> with(
      scala.collection.immutable.Map<K, V> map, K key, V value) {
    return map.$plus(new Tuple2<>(key, value));
  }

  public static <T> Iterator<T> iterator(scala.collection.Iterator<T> rest) {
    return JavaConverters.asJavaIterator(rest);
  }

  public static <T> List<T> list(scala.collection.Iterable<T> seq) {
    return new ArrayList<>(JavaConverters.asJavaCollection(seq));
  }
}
