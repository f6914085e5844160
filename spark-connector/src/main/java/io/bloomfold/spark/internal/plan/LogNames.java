package io.bloomfold.spark.internal.plan;

import io.bloomfold.spark.internal.shim.Seqs;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/** How a line of the log names a query and its tables. */
public final class LogNames {
  private LogNames() {}

  /** Names this thread's query by its number in the SQL tab, which it gets when it runs. */
  public static String query(SparkContext context) {
    String id = context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    return id == null ? "a query that has yet to run" : "query " + id;
  }

  public static String tables(Stream<LogicalPlan> plans) {
    return plans.flatMap(LogNames::names).distinct().collect(Collectors.joining(", "));
  }

  private static Stream<String> names(LogicalPlan plan) {
    if (plan instanceof LogicalQueryStage stage) {
      return names(stage.logicalPlan());
    } else if (plan instanceof LogicalRelation table && table.catalogTable().isDefined()) {
      return Stream.of(table.catalogTable().get().qualifiedName());
    } else if (plan instanceof LogicalRelation table
        && table.relation() instanceof HadoopFsRelation files) {
      return Seqs.list(files.location().rootPaths()).stream().limit(1).map(Path::getName);
    } else if (plan instanceof HiveTableRelation table) {
      return Stream.of(table.tableMeta().qualifiedName());
    } else if (plan instanceof DataSourceV2ScanRelation table) {
      return Stream.of(table.name());
    }
    return plan.children().isEmpty()
        ? Stream.of(plan.nodeName())
        : Seqs.list(plan.children()).stream().flatMap(LogNames::names);
  }
}
