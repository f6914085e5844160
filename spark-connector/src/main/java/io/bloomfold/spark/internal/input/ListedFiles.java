package io.bloomfold.spark.internal.input;

import io.bloomfold.spark.internal.shim.Seqs;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.types.StructType;

/**
 * A table's files as they were once listed. Spark's own index is refreshed in place whenever the
 * session writes to the table.
 */
@SuppressWarnings("MissingOverride") // Each Scala version overrides one listFiles.
final class ListedFiles implements FileIndex {
  private final List<Path> roots;
  private final StructType partitionSchema;
  private final List<PartitionDirectory> partitions;

  ListedFiles(FileIndex live) {
    roots = Seqs.list(live.rootPaths());
    partitionSchema = live.partitionSchema();
    partitions = Seqs.list(live.listFiles(Seqs.of(List.of()), Seqs.of(List.of())));
  }

  Stream<FileStatus> files() {
    return partitions.stream()
        .flatMap(partition -> Seqs.list(partition.files()).stream())
        .map(FileStatusWithMetadata::fileStatus);
  }

  /** Spark relies on the index to apply the filters on partition columns. */
  public scala.collection.immutable.List<PartitionDirectory> listFiles(
      scala.collection.Seq<Expression> partitionFilters,
      scala.collection.Seq<Expression> dataFilters) {
    List<PartitionDirectory> kept = new ArrayList<>(partitions);
    for (Expression filter : Seqs.list(partitionFilters)) {
      BasePredicate test = Predicate.createInterpreted(bound(filter));
      kept.removeIf(partition -> !test.eval(partition.values()));
    }
    return Seqs.of(kept);
  }

  public scala.collection.immutable.List<PartitionDirectory> listFiles(
      scala.collection.immutable.Seq<Expression> partitionFilters,
      scala.collection.immutable.Seq<Expression> dataFilters) {
    return listFiles((scala.collection.Seq<Expression>) partitionFilters, dataFilters);
  }

  private Expression bound(Expression filter) {
    return filter instanceof Attribute column
        ? new BoundReference(partitionSchema.fieldIndex(column.name()), column.dataType(), true)
        : filter.mapChildren(this::bound);
  }

  @Override
  public scala.collection.immutable.List<Path> rootPaths() {
    return Seqs.of(roots);
  }

  @Override
  public String[] inputFiles() {
    return files().map(file -> file.getPath().toUri().toString()).toArray(String[]::new);
  }

  @Override
  public void refresh() {}

  @Override
  public long sizeInBytes() {
    return files().mapToLong(FileStatus::getLen).sum();
  }

  @Override
  public StructType partitionSchema() {
    return partitionSchema;
  }
}
