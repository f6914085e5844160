package io.bloomfold.spark.internal.state;

import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.col;

import io.bloomfold.hadoop.internal.state.Table;
import io.bloomfold.hadoop.internal.state.model.Run;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * An Iceberg or Delta table. Each append is one commit of the table that carries the run's token,
 * so a repeat can tell that it has happened.
 *
 * @param name as Spark's API takes it; it is parsed as a name, and never run
 */
public record CatalogTable(SparkSession spark, String name, Supplier<Dataset<Row>> rows)
    implements Table {
  private static final String PROPERTY = "bloomfold-run";
  private static final String ICEBERG = "org.apache.iceberg.";
  private static final String DELTA = "org.apache.spark.sql.delta.";

  @Override
  public void prepare(Run run) throws IOException {
    if (!isOf(ICEBERG) && !isOf(DELTA)) {
      throw new IOException(
          name
              + " is neither an Iceberg nor a Delta table, so an append could be repeated; append to its directory instead");
    }
  }

  @Override
  public void append(Run run, boolean again) throws IOException {
    if (run.counts().newRows() + run.counts().keyless() == 0
        || (again && isOf(ICEBERG) && hasSnapshotOf(run))) {
      return;
    }
    // Delta skips a write whose application and version it has seen.
    Map<String, String> options =
        isOf(ICEBERG)
            ? Map.of("snapshot-property." + PROPERTY, run.token())
            : Map.of("txnAppId", run.token(), "txnVersion", "1");
    try {
      rows.get().writeTo(name).options(options).append();
    } catch (NoSuchTableException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private boolean hasSnapshotOf(Run run) {
    spark.catalog().refreshTable(name);
    // The current namespace applies only to a name of one part, so this needs the whole name.
    DataSourceV2Relation table =
        (DataSourceV2Relation) Plans.of(spark.table(name)).collectLeaves().head();
    List<String> parts = new ArrayList<>(List.of(table.identifier().get().namespace()));
    parts.add(0, table.catalog().get().name());
    parts.addAll(List.of(table.identifier().get().name(), "snapshots"));
    String snapshots =
        parts.stream().map(part -> "`" + part.replace("`", "``") + "`").collect(joining("."));
    return !spark
        .table(snapshots)
        .where(col("summary").getItem(PROPERTY).equalTo(run.token()))
        .isEmpty();
  }

  /** Returns whether the table is served by a class in a package. */
  private boolean isOf(String provider) {
    return Seqs.list(Plans.of(spark.table(name)).collectLeaves()).stream()
        .map(
            leaf ->
                leaf instanceof DataSourceV2Relation v2
                    ? v2.table()
                    : leaf instanceof LogicalRelation v1
                            && v1.relation() instanceof HadoopFsRelation files
                        ? files.location()
                        : leaf)
        .allMatch(source -> source.getClass().getName().startsWith(provider));
  }
}
