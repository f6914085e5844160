package io.bloomfold.spark.internal.dedup;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;

import io.bloomfold.spark.internal.guard.Limits;
import io.bloomfold.spark.internal.guard.Repeatable;
import io.bloomfold.spark.internal.guard.Snapshot;
import io.bloomfold.spark.internal.join.AntiJoin;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The distinct rows of a batch whose keys are not in a history that the caller keeps. */
public final class NewRows {
  private static final Logger LOG = LoggerFactory.getLogger("io.bloomfold.spark.Dedup");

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

    if (keys.length > Distinct.MOST_KEY_COLUMNS) {
      LOG.info(
          "Running the plain anti join: the key has over {} columns", Distinct.MOST_KEY_COLUMNS);
      return plain;
    }
    Repeatable reads = new Repeatable(batch);
    if (reads.whyNotReread() != null || !Limits.canBroadcast(batch.sparkSession().sparkContext())) {
      LOG.info(
          "Running the plain anti join: {}",
          reads.whyNotReread() != null ? "the batch " + reads.whyNotReread() : Limits.UNREGISTERED);
      return plain;
    }
    Snapshot snapshot = new Snapshot(batch.sparkSession());
    Dataset<Row> heldBatch = snapshot.of(batch);
    Dataset<Row> heldHistory = snapshot.of(known);
    Column unchanged = snapshot.unchanged();
    return narrowed(reads.pin(heldBatch), heldHistory, equal, columns).where(unchanged);
  }

  private static Dataset<Row> narrowed(
      Dataset<Row> rows, Dataset<Row> known, Column equal, List<String> columns) {
    String[] names = columns.toArray(String[]::new);
    AntiJoin join = AntiJoin.of(rows, known, equal);
    Column mayMatch = join.mayMatch();
    if (mayMatch == null) {
      return Distinct.ofRepeatable(rows, columns).join(join.candidates(), equal, "left_anti");
    }
    // Rows with equal keys pass or fail the filter together, so each half can be deduplicated
    // alone.
    Dataset<Row> checked =
        rows.where(mayMatch).dropDuplicates(names).join(join.candidates(), equal, "left_anti");
    return Distinct.ofRepeatable(rows.where(not(mayMatch)), columns).union(checked);
  }
}
