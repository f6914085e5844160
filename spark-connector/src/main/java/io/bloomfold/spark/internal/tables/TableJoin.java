package io.bloomfold.spark.internal.tables;

import io.bloomfold.spark.BloomJoin;
import io.bloomfold.spark.JoinOptions;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Joins two tables by the columns that a user named. */
public final class TableJoin {
  private TableJoin() {}

  /** Plans the join. A right column that has a left one's name gets {@code _right} added. */
  public static BloomJoin plan(
      SparkSession spark, Table left, Table right, List<String> on, String type)
      throws IOException {
    Table.configure(spark, left, right);
    Dataset<Row> leftRows = left.columns(spark);
    Dataset<Row> rightRows = right.columns(spark);
    List<String> leftNames = List.of(leftRows.columns());
    List<String> rightNames = List.of(rightRows.columns());
    Map<Integer, String> keys = new LinkedHashMap<>();
    for (String key : on) {
      String name = leftNames.get(left.find(key, leftNames));
      keys.put(right.find(key, rightNames), name);
    }
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    taken.addAll(leftNames);
    String[] renamed = new String[rightNames.size()];
    for (int i = 0; i < renamed.length; i++) {
      renamed[i] = keys.getOrDefault(i, rightNames.get(i));
      while (!keys.containsKey(i) && !taken.add(renamed[i])) {
        renamed[i] += "_right";
      }
    }
    return BloomJoin.plan(
        leftRows,
        rightRows.toDF(renamed),
        List.copyOf(keys.values()),
        type,
        JoinOptions.defaults());
  }
}
