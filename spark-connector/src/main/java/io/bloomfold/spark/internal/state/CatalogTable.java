package io.bloomfold.spark.internal.state;

import io.bloomfold.hadoop.internal.state.AppendTarget;
import io.bloomfold.spark.internal.shim.Foreign;
import io.bloomfold.spark.internal.shim.Plans;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Finds the kind of a table of Spark's catalog. */
public final class CatalogTable {
  private CatalogTable() {}

  /**
   * Returns a table that takes the rows of a state's runs.
   *
   * @param name as Spark's API takes it; it is parsed as a name, and never run
   */
  public static AppendTarget of(
      SparkSession spark, String name, String state, Supplier<Dataset<Row>> rows)
      throws IOException {
    LogicalPlan leaf = Plans.of(spark.table(name)).collectLeaves().head();
    if (leaf instanceof DataSourceV2Relation relation
        && isIn(relation.table(), "org.apache.iceberg.")) {
      return new IcebergTable(spark, name, new Foreign(relation.table()), rows);
    } else if (leaf instanceof LogicalRelation relation
        && relation.relation() instanceof HadoopFsRelation files
        && isIn(files.location(), "org.apache.spark.sql.delta.")) {
      return new DeltaTable(name, new Foreign(files.location()), state, rows);
    }
    throw new IOException(
        name
            + " is neither an Iceberg nor a Delta table, so an append could be repeated; append to its directory instead");
  }

  private static boolean isIn(Object object, String prefix) {
    return object.getClass().getName().startsWith(prefix);
  }
}
