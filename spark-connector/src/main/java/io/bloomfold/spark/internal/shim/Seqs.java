package io.bloomfold.spark.internal.shim;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import scala.Tuple2;

/** Converts between Java's lists and the sequences of Scala 2.12 and 2.13. */
public final class Seqs {
  private Seqs() {}

  /** Returns the one class that is a {@code Seq} in both versions' sense. */
  public static <T> scala.collection.immutable.List<T> of(List<? extends T> list) {
    scala.collection.immutable.List<T> seq = scala.collection.immutable.List$.MODULE$.empty();
    for (int i = list.size() - 1; i >= 0; i--) {
      seq = seq.$colon$colon(list.get(i));
    }
    return seq;
  }

  @SuppressWarnings("unchecked") // Java sees Scala 2.13's map as raw once an entry is added.
  public static <K, V> scala.collection.immutable.Map<K, V> map(Map<K, V> map) {
    scala.collection.immutable.Map<K, V> all = scala.collection.immutable.Map$.MODULE$.empty();
    for (Map.Entry<K, V> entry : map.entrySet()) {
      all = all.$plus(new Tuple2<>(entry.getKey(), entry.getValue()));
    }
    return all;
  }

  public static <T> Iterator<T> iterator(scala.collection.Iterator<T> rest) {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return rest.hasNext();
      }

      @Override
      public T next() {
        return rest.next();
      }
    };
  }

  public static <T> List<T> list(scala.collection.Iterable<T> seq) {
    List<T> list = new ArrayList<>();
    for (scala.collection.Iterator<T> rest = seq.iterator(); rest.hasNext(); ) {
      list.add(rest.next());
    }
    return list;
  }
}
