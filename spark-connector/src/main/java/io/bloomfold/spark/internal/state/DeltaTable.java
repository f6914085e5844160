package io.bloomfold.spark.internal.state;

import io.bloomfold.hadoop.internal.state.AppendTarget;
import io.bloomfold.hadoop.internal.state.model.Run;
import io.bloomfold.spark.internal.shim.Foreign;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * A Delta table, which skips a write unless its version is above the last of its application. The
 * version is the run's number, and the application is the run's locator, which it hands to the
 * next.
 *
 * @param files Delta's index of the table's files
 * @param state the name of the state
 */
record DeltaTable(String name, Foreign files, String state, Supplier<Dataset<Row>> rows)
    implements AppendTarget {
  @Override
  public Run prepare(Run run, Optional<Run> previous) throws IOException {
    Foreign snapshot = files.get("getSnapshot");
    if (run.counts().rowsOut() > 0) {
      requireFit((StructType) snapshot.get("schema").object());
    }
    // A state that was copied or restored uses numbers again, and Delta would skip those runs.
    String place = "bloomfold-%08x-".formatted(state.hashCode());
    return run.withLocator(
        previous
            .flatMap(Run::locator)
            .filter(application -> application.startsWith(place))
            .filter(application -> lastVersion(snapshot, application) < run.id())
            .orElseGet(() -> place + UUID.randomUUID()));
  }

  @Override
  public void append(Run run, boolean again) throws IOException {
    if (run.counts().rowsOut() == 0) {
      return;
    }
    if (again) {
      Foreign snapshot = files.get("getSnapshot");
      if (lastVersion(snapshot, application(run)) == 0
          && number(snapshot.get("minSetTransactionRetentionTimestamp")) > run.time()) {
        throw cannotTell(run, "its delta.setTransactionRetentionDuration has passed");
      }
    }
    write(rows.get(), Map.of("txnAppId", application(run), "txnVersion", "" + version(run)));
  }

  @Override
  public boolean has(Run run) {
    return run.counts().rowsOut() == 0
        || lastVersion(files.get("getSnapshot"), application(run)) >= version(run);
  }

  /** A run that was stored without a locator is the only version of an application of its own. */
  private static String application(Run run) {
    return run.locator().orElse(run.token());
  }

  private static int version(Run run) {
    return run.locator().isPresent() ? run.id() : 1;
  }

  /** Delta checks a schema only as it writes, and commits nothing for a write without rows. */
  private void requireFit(StructType table) throws IOException {
    Dataset<Row> batch = rows.get();
    if (DataType.equalsIgnoreNullability(table, batch.schema())) {
      return;
    }
    for (StructField column : table.fields()) {
      boolean filledIn =
          column
              .metadata()
              .json()
              .matches(".*(generationExpression|delta\\.identity|CURRENT_DEFAULT).*");
      if (!column.nullable()
          && !filledIn
          && Stream.of(batch.columns()).noneMatch(column.name()::equalsIgnoreCase)) {
        throw new IOException(
            "the batch lacks the column \"%s\", which is NOT NULL in %s"
                .formatted(column.name(), name));
      }
    }
    write(batch.limit(0), Map.of());
  }

  private void write(Dataset<Row> some, Map<String, String> options) throws IOException {
    try {
      some.writeTo(name).options(options).append();
    } catch (NoSuchTableException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private static long lastVersion(Foreign snapshot, String application) {
    return number(snapshot.get("transactions").get("get", application));
  }

  /** Returns what Scala's optional number holds, or 0. */
  private static long number(Foreign optional) {
    Option<?> number = (Option<?>) optional.object();
    return number.isEmpty() ? 0 : (Long) number.get();
  }
}
