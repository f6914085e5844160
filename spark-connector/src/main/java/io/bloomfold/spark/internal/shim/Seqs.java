package io.bloomfold.spark.internal.shim;

import java.util.ArrayList;
import java.util.List;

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

  public static <T> List<T> list(scala.collection.Iterable<T> seq) {
    List<T> list = new ArrayList<>();
    for (scala.collection.Iterator<T> rest = seq.iterator(); rest.hasNext(); ) {
      list.add(rest.next());
    }
    return list;
  }
}
