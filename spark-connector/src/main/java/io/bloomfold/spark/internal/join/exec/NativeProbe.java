package io.bloomfold.spark.internal.join.exec;

import io.bloomfold.spark.internal.probe.EqualityHash;
import io.bloomfold.spark.internal.shim.JavaPlan;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BloomFilterMightContain;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ScalarSubquery;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SubqueryExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import scala.Option;

/**
 * A probe that Comet runs natively: Spark's own {@code might_contain}, with a filter in Spark's
 * format. This operator is the subquery that gives its bytes, since plans print a literal whole.
 */
public final class NativeProbe extends JavaPlan {
  private static final long serialVersionUID = 1;

  private static final TreeNodeTag<SparkPlan> REPLACED = new TreeNodeTag<>("bloomfold.probe");
  private static final Attribute BYTES =
      Plans.alias(new Literal(null, DataTypes.BinaryType), "filter").toAttribute();

  /**
   * Besides integers, the types that Comet is tested to hash as Spark does. Strings are not among
   * them: its shuffle replaces bytes that are not UTF-8, so a probe and its join would see two
   * keys.
   */
  private static final List<DataType> HASHED = List.of(DataTypes.DateType, DataTypes.TimestampType);

  private final JoinProbe probe;

  public NativeProbe(JoinProbe probe) {
    this.probe = probe;
  }

  public static boolean takes(DataType type) {
    return type instanceof IntegralType || HASHED.contains(type);
  }

  /** Returns the value of some keys in such a filter. */
  public static Expression hash(List<Expression> keys) {
    if (!EqualityHash.isIdentity(keys)) {
      return new XxHash64(Seqs.of(keys));
    }
    Expression key = keys.get(0);
    return key.dataType().equals(DataTypes.LongType)
        ? key
        : new Cast(key, DataTypes.LongType, Option.empty(), EvalMode.LEGACY());
  }

  /** Returns Spark's operator that does the work of a probe, and remembers which. */
  public static SparkPlan replace(ProbeExec probe, List<Expression> keys) {
    SubqueryExec bytes =
        new SubqueryExec("bloomfold", new NativeProbe(probe.probe()), Option.empty());
    Expression filter = new ScalarSubquery(bytes, NamedExpression.newExprId());
    SparkPlan plan = new FilterExec(new BloomFilterMightContain(filter, hash(keys)), probe.rows);
    plan.setTagValue(REPLACED, probe);
    return plan;
  }

  /** Returns the probe whose work an operator does. */
  public static Optional<SparkPlan> replacedBy(SparkPlan plan) {
    return plan instanceof FilterExec && plan.getTagValue(REPLACED).isDefined()
        ? Optional.of(plan.getTagValue(REPLACED).get())
        : Optional.empty();
  }

  @Override
  public InternalRow[] executeCollect() {
    probe.figures().start(probe.filter(), 0);
    InternalRow row = new GenericInternalRow(new Object[] {probe.filter().inSparksFormat()});
    return new InternalRow[] {UnsafeProjection.create(schema()).apply(row)};
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return Seqs.of(List.of(BYTES));
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return probe.shown();
  }

  @Override
  public List<Object> arguments() {
    return List.of(probe);
  }

  @Override
  public String nodeName() {
    return "BloomfoldProbe";
  }
}
