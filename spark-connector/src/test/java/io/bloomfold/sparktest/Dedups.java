package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;

/** Reads the dedup operators of a query that has run. */
final class Dedups {
  private Dedups() {}

  static List<SparkPlan> of(Dataset<?> query) {
    return AutoQuery.nodes(query.queryExecution().executedPlan())
        .filter(node -> node.nodeName().matches("Bloomfold(Distinct|NewRows|AntiJoin)"))
        .toList();
  }

  static long metric(Dataset<?> query, String name) {
    return AutoQuery.sum(of(query), name);
  }

  /** Returns whether a filter let some rows skip the comparison. */
  static boolean filtered(Dataset<?> query) {
    return metric(query, "numComparedRows") < metric(query, "numInputRows");
  }

  static String explain(Dataset<?> query) {
    return query.queryExecution().executedPlan().toString();
  }

  /** Runs both, and checks that the first used a filter. */
  static void assertSame(Dataset<Row> ours, Dataset<Row> plain) {
    assertThat(ours.schema()).isEqualTo(plain.schema());
    assertThat(AutoQuery.sorted(ours.collectAsList()))
        .isNotEmpty()
        .isEqualTo(AutoQuery.sorted(plain.collectAsList()));
    assertThat(filtered(ours)).as(() -> explain(ours)).isTrue();
  }

  /** The oracle of a dedup with an ordering. */
  static Dataset<Row> firstBy(Dataset<Row> rows, String key, String order) {
    return rows.selectExpr(
            "*", "row_number() OVER (PARTITION BY %s ORDER BY %s) AS place".formatted(key, order))
        .where("place = 1")
        .drop("place");
  }
}
