package io.bloomfold.spark.internal.shim;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;

/** Runs and pins datasets' plans. */
public final class Plans {
  private Plans() {}

  public static LogicalPlan of(Dataset<?> dataset) {
    return dataset.queryExecution().analyzed();
  }

  /** Plans a dataset anew. Its own plan keeps the caches and partitions of its first use. */
  public static QueryExecution current(Dataset<?> dataset) {
    return Shim.dataFrame(dataset.sparkSession(), of(dataset)).queryExecution();
  }

  public static List<Attribute> columns(Dataset<?> dataset) {
    return Seqs.list(of(dataset).output());
  }

  /** Returns a dataset's rows as Spark holds them. Each is valid until the next is read. */
  public static JavaRDD<InternalRow> rows(Dataset<?> dataset) {
    return withSqlSettings(
        dataset.sparkSession(), () -> dataset.queryExecution().toRdd().toJavaRDD());
  }

  /**
   * Returns the column with a name, taken whole as {@code dropDuplicates} takes it, dots and all.
   */
  public static Attribute column(Dataset<?> dataset, String name) {
    List<Attribute> found = columnsNamed(dataset, List.of(name));
    if (found.size() != 1) {
      throw new IllegalArgumentException(
          "there is %s column \"%s\" among %s"
              .formatted(
                  found.isEmpty() ? "no" : "more than one", name, List.of(dataset.columns())));
    }
    return found.get(0);
  }

  /** Returns the columns that have any of some names. */
  public static List<Attribute> columnsNamed(Dataset<?> dataset, List<String> names) {
    boolean exact =
        Boolean.parseBoolean(dataset.sparkSession().conf().get("spark.sql.caseSensitive"));
    return columns(dataset).stream()
        .filter(
            column ->
                names.stream()
                    .anyMatch(exact ? column.name()::equals : column.name()::equalsIgnoreCase))
        .toList();
  }

  /** Joins conditions by AND, as a balanced tree: a chain of hundreds overflows Spark's stack. */
  public static Column all(List<Column> conditions) {
    int half = conditions.size() / 2;
    return half == 0
        ? conditions.get(0)
        : all(conditions.subList(0, half)).and(all(conditions.subList(half, conditions.size())));
  }

  /** Returns a dataset with one more column, at the end. */
  public static Dataset<Row> withLastColumn(Dataset<?> dataset, Column last) {
    return dataset.select(
        Stream.concat(columns(dataset).stream().map(Shim::column), Stream.of(last))
            .toArray(Column[]::new));
  }

  /** Returns a dataset with the same columns, every query of which runs one physical plan. */
  public static <T> Dataset<T> planOnce(Dataset<T> dataset) {
    return withRows(dataset, rows(dataset));
  }

  /**
   * Returns a dataset with the same columns and other rows, which may have more fields at the end.
   */
  public static <T> Dataset<T> withRows(Dataset<T> dataset, JavaRDD<InternalRow> rows) {
    SparkSession spark = dataset.sparkSession();
    LogicalPlan scan =
        of(Shim.engine(spark).internalCreateDataFrame(rows.rdd(), dataset.schema(), false));
    // The old attributes keep the caller's Columns valid.
    return Shim.dataset(spark, copy(scan, Map.of(0, of(dataset).output())), dataset.encoder());
  }

  /**
   * Copies a node with other arguments at some positions. Constructors gain parameters from one
   * minor version of Spark to the next, but the old ones keep their places.
   */
  public static <N extends TreeNode<N>> N copy(N node, Map<Integer, Object> changed) {
    return node.makeCopy(
        IntStream.range(0, node.productArity())
            .mapToObj(at -> changed.getOrDefault(at, node.productElement(at)))
            .toArray());
  }

  /** Returns an expression that reads its columns by their positions in an operator's rows. */
  public static Expression bind(Expression expression, SparkPlan input) {
    return BindReferences.bindReference(
        expression,
        org.apache.spark.sql.catalyst.expressions.package$.MODULE$.AttributeSeq(input.output()),
        false);
  }

  /** Runs RDD jobs whose tasks see the session's SQL settings, as those of a query do. */
  public static <T> T withSqlSettings(SparkSession spark, Supplier<T> jobs) {
    return Shim.engine(spark)
        .withActive(() -> SQLExecution.withSQLConfPropagated(Shim.engine(spark), jobs::get));
  }
}
