package io.bloomfold.spark.internal.state;

import static java.util.stream.Collectors.joining;

import io.bloomfold.hadoop.internal.state.AppendTarget;
import io.bloomfold.hadoop.internal.state.model.Run;
import io.bloomfold.spark.internal.shim.Foreign;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.expressions.filter.AlwaysFalse;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsOverwriteV2;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * An Iceberg table, or a branch of one. A run's snapshot has its token, and its locator is the last
 * snapshot before it was recorded, so the snapshots after that tell whether it has been appended.
 *
 * @param table as Iceberg gives it to Spark
 */
record IcebergTable(SparkSession spark, String name, Foreign table, Supplier<Dataset<Row>> rows)
    implements AppendTarget {
  private static final String PROPERTY = "bloomfold-run";

  @Override
  public Run prepare(Run run, Optional<Run> previous) {
    if (run.counts().rowsOut() == 0) {
      return run;
    }
    QueryExecution append = plan();
    // Spark checks the schema as it analyzes a write, and Iceberg as Spark optimizes it.
    append.assertOptimized();
    Long head = history(target(append)).head();
    return head == null ? run : run.withLocator(head.toString());
  }

  @Override
  public void append(Run run, boolean again) throws IOException {
    if (run.counts().rowsOut() == 0) {
      return;
    }
    QueryExecution append = plan();
    DataSourceV2Relation target = target(append);
    Object committing =
        OwnCommit.of(target.table(), (write, files) -> commit(run, target, write, files));
    try {
      if (!again || !isIn(run, history(target))) {
        // A command runs as soon as it becomes a dataset.
        Shim.dataFrame(
            spark,
            (LogicalPlan)
                ((AppendData) append.analyzed())
                    .withNewTable(
                        (DataSourceV2Relation)
                            Plans.<LogicalPlan>copy(target, Map.of("table", committing))));
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  @Override
  public boolean has(Run run) {
    return run.counts().rowsOut() == 0
        || IcebergHistory.read(table, spark).hasSnapshotWith(PROPERTY, run.token());
  }

  /**
   * Commits a run's files unless another attempt has. Iceberg's append cannot be conditional. An
   * overwrite of no rows can, and is recorded as an append: it fails if data was added after a
   * given snapshot. Another writer thus costs a second commit, and never a second write of the
   * files.
   */
  private void commit(
      Run run, DataSourceV2Relation target, LogicalWriteInfo write, WriterCommitMessage[] files) {
    for (IcebergHistory seen = history(target); !isIn(run, seen); ) {
      Map<String, String> options = new HashMap<>(write.options());
      options.put("snapshot-property." + PROPERTY, run.token());
      options.put("isolation-level", "serializable");
      if (seen.head() != null) {
        options.put("validate-from-snapshot-id", seen.head().toString());
      }
      try {
        ((SupportsOverwriteV2)
                ((SupportsWrite) target.table())
                    .newWriteBuilder(OwnCommit.withOptions(write, options)))
            .overwrite(new Predicate[] {new AlwaysFalse()})
            .build()
            .toBatch()
            .commit(files);
        return;
      } catch (RuntimeException e) {
        IcebergHistory now = history(target);
        if (!e.getClass().getSimpleName().equals("ValidationException")
            || Objects.equals(now.head(), seen.head())) {
          throw e;
        }
        seen = now;
      }
    }
  }

  private boolean isIn(Run run, IcebergHistory history) {
    if (history.hasSnapshotWith(PROPERTY, run.token())) {
      return true;
    } else if (history.isWholeAfter(run.locator().map(Long::valueOf).orElse(null))) {
      return false;
    }
    throw new UncheckedIOException(
        cannotTell(run, "snapshots from after that run was recorded have expired"));
  }

  /** Plans the append, and does not run it. The constructors of its plan differ between Sparks. */
  private QueryExecution plan() {
    ParserInterface parser = Shim.engine(spark).sessionState().sqlParser();
    LogicalPlan insert;
    try {
      String quoted =
          Seqs.list(parser.parseMultipartIdentifier(name)).stream()
              .map(part -> "`" + part.replace("`", "``") + "`")
              .collect(joining("."));
      insert = parser.parsePlan("INSERT INTO " + quoted + " BY NAME SELECT 1");
    } catch (ParseException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
    return Shim.engine(spark)
        .sessionState()
        .executePlan(
            insert.withNewChildren(Seqs.of(List.of(Plans.of(rows.get())))),
            CommandExecutionMode.SKIP());
  }

  private static DataSourceV2Relation target(QueryExecution append) {
    return (DataSourceV2Relation) ((AppendData) append.analyzed()).table();
  }

  private IcebergHistory history(DataSourceV2Relation target) {
    return IcebergHistory.read(new Foreign(target.table()), spark);
  }
}
