package io.bloomfold.spark.internal.join.exec;

import io.bloomfold.spark.internal.shim.Foreign;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.Collection;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.CatalogFileIndex;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;

/** Counts the files that a scan's bounds spare it, without listing any again. */
public final class SkippedFiles {
  private static final TreeNodeTag<Long> BEFORE = new TreeNodeTag<>("bloomfold.files");

  private SkippedFiles() {}

  /** Notes how many files a scan has without bounds. Its narrowed copies inherit the note. */
  public static void note(SparkPlan scan) {
    long before = 0;
    if (scan instanceof BatchScanExec iceberg) {
      before = files(iceberg);
    } else if (scan instanceof FileSourceScanExec files
        && !(files.relation().location() instanceof CatalogFileIndex
            || files.relation().location() instanceof PartitioningAwareFileIndex)) {
      // Delta holds its list. Spark's own listings lose only partitions, and count the files
      // before.
      before = files.relation().location().inputFiles().length;
    }
    scan.setTagValue(BEFORE, before);
  }

  /** Returns the files that the scans of a plan skip, once they have RDDs. Each counts once. */
  static long take(SparkPlan plan) {
    long skipped = 0;
    for (SparkPlan scan : Seqs.list(plan.collectLeaves())) {
      if (scan.getTagValue(BEFORE).isDefined()) {
        long before = Math.max(scan.getTagValue(BEFORE).get(), metric(scan, "staticFilesNum"));
        long after = scan instanceof BatchScanExec table ? files(table) : metric(scan, "numFiles");
        skipped += Math.max(0, before - after);
        scan.unsetTagValue(BEFORE);
      }
    }
    return skipped;
  }

  private static long metric(SparkPlan scan, String name) {
    return scan.metrics().contains(name) ? scan.metrics().apply(name).value() : 0;
  }

  private static long files(BatchScanExec iceberg) {
    return Seqs.list(iceberg.inputPartitions()).stream()
        .flatMap(split -> ((Collection<?>) taskGroup(split).get("tasks").object()).stream())
        .map(task -> new Foreign(task).get("file").get("path").object().toString())
        .distinct()
        .count();
  }

  /** The class of Iceberg's partitions is not public. */
  private static Foreign taskGroup(Object split) {
    try {
      return new Foreign(MethodUtils.invokeMethod(split, true, "taskGroup"));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
