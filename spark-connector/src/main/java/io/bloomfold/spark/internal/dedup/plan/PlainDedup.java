package io.bloomfold.spark.internal.dedup.plan;

import io.bloomfold.spark.internal.dedup.RowFields;
import io.bloomfold.spark.internal.dedup.RowLayout;
import io.bloomfold.spark.internal.plan.Hint;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Spark's own dedup or anti join, for a {@link DedupExec} whose first pass gives up or fails. */
final class PlainDedup {
  private PlainDedup() {}

  /**
   * Runs a query of its own, whose rows have the given fields.
   *
   * @param given the node's input with those fields, if it should not be planned again
   */
  static RDD<InternalRow> run(
      SparkSession spark, DedupNode node, RowFields fields, Optional<RDD<InternalRow>> given) {
    List<NamedExpression> all = fields.all();
    LogicalPlan input = node.rows();
    if (given.isPresent()) {
      input = Plans.of(Plans.withRows(Plans.query(spark, all, input), given.get().toJavaRDD()));
      all = List.copyOf(Seqs.list(input.output()));
    }
    Dataset<Row> rows = numbered(spark, input, all.subList(RowLayout.HEADER, all.size()));
    String[] key = Arrays.copyOf(rows.columns(), node.key().size());
    if (node.dropsRepeats()) {
      Dataset<Row> kept =
          node.order().isEmpty() ? rows.dropDuplicates(key) : firstRows(rows, key, node.order());
      rows = Shim.dataFrame(spark, Hint.markPlain(Plans.of(kept)));
    }
    if (node.history().isPresent()) {
      DedupNode.History history = node.history().get();
      List<NamedExpression> known =
          history.key().stream().map(part -> Plans.alias(part, "key")).toList();
      // A join that has a hint is left to Spark.
      rows = rows.join(numbered(spark, history.rows(), known).hint("merge"), key, "anti");
    }
    return Plans.rows(rows.selectExpr("0L", "0L", "*")).rdd();
  }

  private static Dataset<Row> numbered(
      SparkSession spark, LogicalPlan rows, List<NamedExpression> values) {
    return Plans.query(spark, values, rows)
        .toDF(IntStream.range(0, values.size()).mapToObj(at -> "c" + at).toArray(String[]::new));
  }

  /** The terms of the order are the columns after the key. */
  private static Dataset<Row> firstRows(Dataset<Row> rows, String[] key, List<SortOrder> order) {
    StringJoiner terms = new StringJoiner(", ");
    for (int at = 0; at < order.size(); at++) {
      SortOrder term = order.get(at);
      terms.add(
          "c%s %s %s"
              .formatted(key.length + at, term.direction().sql(), term.nullOrdering().sql()));
    }
    String number =
        "row_number() OVER (PARTITION BY %s ORDER BY %s) AS n"
            .formatted(String.join(", ", key), terms);
    return rows.selectExpr("*", number).where("n = 1").drop("n");
  }
}
