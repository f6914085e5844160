package io.bloomfold.spark.internal.dedup;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;

import io.bloomfold.spark.internal.input.Snapshot;
import io.bloomfold.spark.internal.join.JoinPlan;
import io.bloomfold.spark.internal.join.JoinPlanner;
import io.bloomfold.spark.internal.join.JoinSettings;
import io.bloomfold.spark.internal.join.StepAside;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The distinct rows of a batch whose keys are not in a history that the caller keeps. */
public final class NewRows {
  /** The batch's filter sees every row of the history, so its few mistakes add up. */
  private static final JoinSettings HISTORY_FIRST = JoinSettings.bothWays(0.002);

  private NewRows() {}

  public static Dataset<Row> of(Dataset<Row> batch, Dataset<?> history, List<String> columns) {
    Column[] keys = new Column[columns.size()];
    List<Column> equalities = new ArrayList<>();
    for (int i = 0; i < keys.length; i++) {
      // New names keep the sides apart, even when both come from one table.
      String name = "bloomfold_key_" + i;
      keys[i] = Shim.column(Plans.column(history, columns.get(i))).as(name);
      equalities.add(Shim.column(Plans.column(batch, columns.get(i))).equalTo(col(name)));
    }
    Column equal = Plans.all(equalities);
    Dataset<Row> known = history.select(keys);
    String[] names = columns.toArray(String[]::new);
    // Made first, so that keys which cannot be compared get Spark's own error before any job runs.
    Dataset<Row> plain = batch.dropDuplicates(names).join(known, equal, "left_anti");
    String obstacle = Distinct.obstacle(batch, columns);
    if (obstacle != null) {
      Distinct.LOG.info("Running the plain anti join: {}", obstacle);
      return plain;
    }
    JoinPlan plan;
    try {
      plan = JoinPlanner.plan(batch.join(known, equal, "left_anti"), HISTORY_FIRST);
    } catch (StepAside reason) {
      Distinct.LOG.info("Running the plain anti join: {}", reason.getMessage());
      Snapshot snapshot = new Snapshot(batch.sparkSession());
      Dataset<Row> held = snapshot.of(known);
      return Distinct.of(batch, columns).join(held, equal, "left_anti").where(snapshot.unchanged());
    }
    Dataset<Row> rows = plan.build().rows();
    Dataset<Row> candidates = plan.probe().passing(plan.forward());
    if (plan.reverse().isEmpty()) {
      return Distinct.ofHeld(rows, columns)
          .join(candidates, equal, "left_anti")
          .where(plan.unchanged());
    }
    // Rows with equal keys pass or fail the filter together, so each half is deduplicated alone.
    Column mayMatch = plan.build().passes(plan.reverse().get());
    Dataset<Row> checked =
        rows.where(mayMatch).dropDuplicates(names).join(candidates, equal, "left_anti");
    return Distinct.ofHeld(rows.where(not(mayMatch)), columns)
        .union(checked)
        .where(plan.unchanged());
  }
}
