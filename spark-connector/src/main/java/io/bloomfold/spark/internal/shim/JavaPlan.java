package io.bloomfold.spark.internal.shim;

import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;

/** A physical operator that is written in Java. */
@SuppressWarnings("MissingOverride") // Each Scala version overrides one withNewChildrenInternal.
public abstract class JavaPlan extends SparkPlan implements CaseClass {
  private static final long serialVersionUID = 1;

  /** A leaf need not override this. */
  protected SparkPlan withChildren(List<SparkPlan> children) {
    return this;
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> children() {
    return Seqs.of(List.of());
  }

  public SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> children) {
    return withChildren(Seqs.list(children));
  }

  public SparkPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> children) {
    return withChildren(Seqs.list(children));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    throw new UnsupportedOperationException(nodeName() + " is taken out before its stage runs");
  }

  /** Each operator shows "Bloomfold" in {@code EXPLAIN}. */
  @Override
  public String nodeName() {
    return "Bloomfold" + super.nodeName();
  }

  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof JavaPlan other
        && canEqual(other)
        && arguments().equals(other.arguments());
  }

  @Override
  public int hashCode() {
    return arguments().hashCode();
  }
}
