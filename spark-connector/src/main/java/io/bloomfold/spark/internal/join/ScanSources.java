package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.join.ProvedBounds.Source;
import io.bloomfold.spark.internal.shim.Foreign;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;

/**
 * Recognizes the sources of {@link ProvedBounds}, by exact class: a subclass may read otherwise.
 */
final class ScanSources {
  private static final String FILES = "org.apache.spark.sql.execution.datasources.";
  private static final String DELTA = "org.apache.spark.sql.delta.";

  /** The files that a statement of Delta has chosen, and noted for its check of conflicts. */
  private static final String DELTA_TARGET = DELTA + "files.TahoeBatchFileIndex";

  private static final Set<String> LISTINGS =
      Set.of(
          FILES + "InMemoryFileIndex",
          FILES + "CatalogFileIndex",
          DELTA + "stats.PreparedDeltaFileIndex",
          DELTA_TARGET);
  private static final Map<String, Source> FORMATS =
      Map.of(
          FILES + "parquet.ParquetFileFormat", Source.PARQUET,
          DELTA + "DeltaParquetFileFormat", Source.DELTA);

  /** The target of a MERGE, an UPDATE or a DELETE has other classes, and gets no bounds. */
  private static final String ICEBERG = "org.apache.iceberg.spark.source.";

  private ScanSources() {}

  /** Returns whether an operator reads the target of Delta's MERGE. */
  static boolean isDeltaTarget(SparkPlan plan) {
    return plan instanceof FileSourceScanExec files
        && files.relation().location().getClass().getName().equals(DELTA_TARGET);
  }

  /** Returns whether an operator reads the files that a statement of Iceberg will replace. */
  static boolean isCopyOnWrite(SparkPlan plan) {
    return plan instanceof BatchScanExec table
        && table.scan().getClass().getName().equals(ICEBERG + "SparkCopyOnWriteScan");
  }

  static Optional<Source> of(PlanNode scan, Attribute column) {
    if (scan.plan instanceof FileSourceScanExec files) {
      return of(files.relation(), column);
    }
    boolean iceberg =
        scan.plan instanceof BatchScanExec table
            && table.scan().getClass().getName().equals(ICEBERG + "SparkBatchQueryScan")
            && table.table().getClass().getName().equals(ICEBERG + "SparkTable")
            && scan.table().filter(ScanOwners::ownsItsScan).isPresent()
            && table.outputPartitioning() instanceof UnknownPartitioning
            && Stream.of(((SupportsRuntimeV2Filtering) table.scan()).filterAttributes())
                .anyMatch(name -> List.of(name.fieldNames()).equals(List.of(column.name())))
            && hasOneMeaning(table, column.name());
    return iceberg ? Optional.of(Source.ICEBERG) : Optional.empty();
  }

  private static Optional<Source> of(HadoopFsRelation table, Attribute column) {
    if (!LISTINGS.contains(table.location().getClass().getName())) {
      return Optional.empty();
    } else if (List.of(table.partitionSchema().fieldNames()).contains(column.name())) {
      return Optional.of(Source.PARTITION);
    }
    // Parquet finds a bound's column by name, even where it reads that column by its id. And a
    // reader that ignores damage stops there, but reads on if it has skipped the damaged part.
    return Optional.ofNullable(FORMATS.get(table.fileFormat().getClass().getName()))
        .filter(format -> !new FileSourceOptions(table.options()).ignoreCorruptFiles())
        .filter(
            format ->
                Stream.of(table.dataSchema().fields())
                    .filter(field -> field.name().equals(column.name()))
                    .anyMatch(field -> !field.metadata().contains("parquet.field.id")));
  }

  /**
   * Returns whether a name has always stood for one column of an Iceberg table, which is not a
   * uuid. Iceberg finds a key's column in its newest schema, even if the query reads an older one.
   * And Spark shows a uuid as a string, while most strings are no uuid.
   */
  private static boolean hasOneMeaning(BatchScanExec scan, String name) {
    Foreign table = new Foreign(scan.table()).get("table");
    Object found = table.get("schema").call("findField", name);
    if (found == null || String.valueOf(new Foreign(found).call("type")).equals("uuid")) {
      return false;
    }
    Object id = new Foreign(found).call("fieldId");
    return ((Map<?, ?>) table.get("schemas").object())
        .values().stream()
            .map(schema -> new Foreign(schema).call("findField", name))
            .allMatch(old -> old == null || Objects.equals(new Foreign(old).call("fieldId"), id));
  }
}
