package io.bloomfold.spark.internal.state;

import io.bloomfold.spark.internal.shim.Foreign;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots of an Iceberg table that have not expired.
 *
 * @param head the id of the newest on the branch that a write goes to, or null if there is none
 * @param snapshots those of all branches, by their ids
 */
record IcebergHistory(@Nullable Long head, Map<Long, Foreign> snapshots) {
  /** Reads the history anew, for a table as Iceberg gives it to Spark. */
  static IcebergHistory read(Foreign sparkTable, SparkSession spark) {
    Foreign table = sparkTable.get("table");
    table.call("refresh");
    Object branch = sparkTable.call("branch");
    Object audited = ((Map<?, ?>) table.get("properties").object()).get("write.wap.enabled");
    if (branch == null && Boolean.parseBoolean(String.valueOf(audited))) {
      branch = spark.conf().get("spark.wap.branch", "main");
    }
    // The head is read first, so that the list has it even if another thread refreshes the table.
    Object head = branch == null ? null : table.call("snapshot", branch);
    head = head == null ? table.call("currentSnapshot") : head;
    Map<Long, Foreign> snapshots = new HashMap<>();
    for (Object snapshot : (Iterable<?>) table.get("snapshots").object()) {
      snapshots.put(id(snapshot), new Foreign(snapshot));
    }
    return new IcebergHistory(head == null ? null : id(head), snapshots);
  }

  boolean hasSnapshotWith(String property, String value) {
    return snapshots.values().stream()
        .anyMatch(
            snapshot ->
                snapshot.call("summary") instanceof Map<?, ?> summary
                    && value.equals(summary.get(property)));
  }

  /**
   * Returns whether none of the branch's snapshots after one has expired; with null, none at all.
   */
  boolean isWholeAfter(@Nullable Long first) {
    Long id = head;
    while (id != null && !id.equals(first)) {
      Foreign snapshot = snapshots.get(id);
      if (snapshot == null) {
        return false;
      }
      id = (Long) snapshot.call("parentId");
    }
    return true;
  }

  private static Long id(Object snapshot) {
    return (Long) new Foreign(snapshot).get("snapshotId").object();
  }
}
