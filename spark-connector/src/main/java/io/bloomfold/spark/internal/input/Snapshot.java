package io.bloomfold.spark.internal.input;

import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.CatalogFileIndex;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.Option;

/**
 * Holds a call's inputs as they were at the call, so that its first pass and its result see the
 * same rows. Files that are added later are not read, and one that is rewritten fails the result.
 */
public final class Snapshot {
  private final Set<Path> files = new HashSet<>();
  private final SparkSession spark;

  public Snapshot(SparkSession spark) {
    this.spark = spark;
  }

  /**
   * Returns a dataset that reads today's files and caches. Later column pruning and filters still
   * reach its scans.
   */
  public <T> Dataset<T> of(Dataset<T> dataset) {
    QueryExecution query = Plans.current(dataset);
    return Shim.dataset(spark, withListedFiles(query.withCachedData(), query), dataset.encoder());
  }

  /**
   * Computes a dataset once: into the checkpoint directory if there is one, or onto the executors.
   */
  public static <T> Dataset<T> checkpointed(Dataset<T> dataset) {
    boolean reliable = dataset.sparkSession().sparkContext().getCheckpointDir().isDefined();
    return reliable ? dataset.checkpoint() : dataset.localCheckpoint();
  }

  /** Returns the condition for the result. Call this before the first pass reads the files. */
  public Column unchanged() {
    return Shim.column(
        new FilesUnchanged(Set.copyOf(files), Shim.engine(spark).sessionState().newHadoopConf()));
  }

  /** Returns whether a V2 table is one whose planned scan reads the same rows each time. */
  static boolean hasVersions(DataSourceV2Relation scan) {
    return canHold(scan) || scan.table().getClass().getName().startsWith("org.apache.iceberg.");
  }

  /** From Spark 4.1 on, a table object that names a version always reads that one. */
  static boolean canHold(DataSourceV2Relation scan) {
    return Shim.isVersioned(scan);
  }

  /** Returns whether an index of a snapshot gives the same rows in every query. */
  static boolean isHeld(FileIndex index) {
    return canHold(index) || isPrepared(index);
  }

  /** Delta's optimizer rule replaces the index of a table by that of its current version. */
  private static boolean isPrepared(FileIndex index) {
    return index.getClass().getName().endsWith(".PreparedDeltaFileIndex");
  }

  /** Returns whether an index only lists files. Others, such as Delta's, also decide about rows. */
  private static boolean canHold(FileIndex index) {
    return index instanceof ListedFiles
        || index instanceof CatalogFileIndex
        || (index instanceof PartitioningAwareFileIndex
            && index.getClass().getName().startsWith("org.apache.spark.sql.execution."));
  }

  private LogicalPlan withListedFiles(LogicalPlan plan, QueryExecution whole) {
    if (plan instanceof InMemoryRelation cache) {
      // A block that is lost is computed again from the files.
      for (LogicalPlan leaf : Seqs.list(Shim.source(cache).collectLeaves())) {
        if (leaf instanceof LogicalRelation scan
            && scan.relation() instanceof HadoopFsRelation table
            && table.location() instanceof InMemoryFileIndex index) {
          list(index);
        }
      }
    } else if (plan instanceof DataSourceV2Relation scan && canHold(scan)) {
      // Spark moves a table to its latest version for each query, if it knows the table's name.
      return Plans.copy(scan, Map.of(3, Option.empty()));
    } else if (plan instanceof LogicalRelation scan
        && scan.relation() instanceof HadoopFsRelation table) {
      boolean lists = canHold(table.location());
      LogicalRelation pruned =
          lists && !(table.location() instanceof CatalogFileIndex) ? scan : pruned(scan, whole);
      FileIndex index = ((HadoopFsRelation) pruned.relation()).location();
      if (lists || isPrepared(index)) {
        HadoopFsRelation held =
            table.copy(
                lists ? list(index) : index,
                table.partitionSchema(),
                table.dataSchema(),
                table.bucketSpec(),
                table.fileFormat(),
                table.options(),
                table.sparkSession());
        return Plans.copy(scan, Map.of(0, held, 2, pruned.catalogTable()));
      }
    }
    return plan.mapChildren(child -> withListedFiles(child, whole));
  }

  private ListedFiles list(FileIndex index) {
    ListedFiles listed = new ListedFiles(index);
    listed.files().forEach(file -> files.add(file.getPath()));
    return listed;
  }

  /** Returns a scan as the optimizer leaves it: with only the partitions that the dataset needs. */
  private LogicalRelation pruned(LogicalRelation scan, QueryExecution whole) {
    // The one scan of a CTE serves all its uses, each of which may need other partitions.
    QueryExecution query =
        whole.analyzed().containsPattern(TreePattern.CTE())
            ? Shim.dataFrame(spark, scan).queryExecution()
            : whole;
    List<LogicalRelation> found =
        Seqs.list(query.optimizedPlan().collectLeaves()).stream()
            .filter(
                leaf ->
                    leaf instanceof LogicalRelation
                        && leaf.outputSet().intersect(scan.outputSet()).nonEmpty())
            .map(LogicalRelation.class::cast)
            .toList();
    return found.size() == 1 ? found.get(0) : scan;
  }
}
