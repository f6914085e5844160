package io.bloomfold.cli.internal.tables;

import io.bloomfold.hadoop.internal.files.InputFiles;
import io.bloomfold.hadoop.internal.files.Locations;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Has Spark read exactly the listed Parquet files. Left to itself, it passes over some in silence.
 */
final class ParquetTable {
  private ParquetTable() {}

  static Dataset<Row> read(SparkSession spark, InputFiles input) throws IOException {
    List<Path> files = input.files().stream().map(FileStatus::getPath).toList();
    for (Path file : files) {
      if (InputFiles.isHidden(file)) {
        throw new IOException(
            Locations.display(file)
                + ": Spark skips a Parquet file whose name starts with _ or .; rename it");
      }
    }
    DataFrameReader reader =
        spark.read().option("__globPaths__", false).option("mergeSchema", true);
    Path base = input.onlyDirectory().orElse(null);
    if (base != null && isPartitioned(base, files)) {
      reader.option("basePath", base.toString());
    } else if (input.innerPartition().isPresent()) {
      throw new IOException(
          "the partition %s would lose its column; name one directory that holds all of the input"
              .formatted(Locations.display(input.innerPartition().get())));
    }
    Dataset<Row> rows = reader.parquet(files.stream().map(Path::toString).toArray(String[]::new));
    long expected = input.files().stream().filter(file -> file.getLen() > 0).distinct().count();
    if (Set.copyOf(List.of(rows.inputFiles())).size() < expected) {
      throw new IOException(
          "Spark would skip some of the Parquet files, such as one that is still being copied");
    }
    return rows;
  }

  /** Returns whether the directories' names hold columns, and refuses those that do so unevenly. */
  private static boolean isPartitioned(Path base, List<Path> files) throws IOException {
    Map<List<String>, Path> layouts = new LinkedHashMap<>();
    for (Path file : files) {
      List<String> columns = new ArrayList<>();
      for (Path at = file.getParent(); !at.equals(base); at = at.getParent()) {
        columns.add(at.getName().substring(0, at.getName().indexOf('=') + 1));
      }
      layouts.putIfAbsent(columns, file);
    }
    if (layouts.keySet().stream().flatMap(List::stream).allMatch(String::isEmpty)) {
      return false;
    } else if (layouts.size() == 1 && !layouts.keySet().iterator().next().contains("")) {
      return true;
    }
    throw new IOException(
        "%s is not one partitioned table, as %s shows; name its files or directories with a glob"
            .formatted(
                Locations.display(base),
                layouts.values().stream()
                    .limit(2)
                    .map(Locations::display)
                    .collect(Collectors.joining(" with "))));
  }
}
