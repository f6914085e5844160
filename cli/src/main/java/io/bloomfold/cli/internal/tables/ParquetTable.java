package io.bloomfold.cli.internal.tables;

import io.bloomfold.cli.internal.formats.parquet.ParquetFiles;
import io.bloomfold.cli.internal.formats.parquet.TableColumn;
import io.bloomfold.cli.internal.formats.parquet.TableSchema;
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
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.catalyst.util.QuotingUtils;

/**
 * Has Spark read exactly the listed Parquet files. Left to itself, it passes over some in silence.
 */
record ParquetTable(Dataset<Row> rows, TableSchema schema, long footerRows) {

  static ParquetTable read(SparkSession spark, Table table) throws IOException {
    InputFiles input = table.input();
    List<Path> files =
        input.files().stream().filter(file -> file.getLen() > 0).map(FileStatus::getPath).toList();
    if (files.isEmpty()) {
      throw new IOException(table.name() + " has no Parquet file that is not empty");
    }
    for (Path file : files) {
      if (InputFiles.isHidden(file)) {
        throw new IOException(
            Locations.display(file)
                + ": Spark skips a Parquet file whose name starts with _ or .; rename it");
      }
    }
    ParquetFiles footers = new ParquetFiles(spark, files, input.conf());
    DataFrameReader reader = footers.reader(spark).option("__globPaths__", false);
    Map<String, TableColumn> columns = new LinkedHashMap<>();
    footers.schema().columns().forEach(column -> columns.put(column.name(), column));
    Path base = input.onlyDirectory().orElse(null);
    if (base != null && isPartitioned(base, files)) {
      reader.option("basePath", base.toString());
      // A directory's name wins over a column of the same name in the files.
      for (String name : partitionColumns(base, files.get(0))) {
        String column = ExternalCatalogUtils.unescapePathName(name.substring(0, name.length() - 1));
        columns.put(column, TableColumn.text(column));
      }
    } else if (input.innerPartition().isPresent()) {
      throw new IOException(
          "the partition %s would lose its column; name one directory that holds all of the input"
              .formatted(Locations.display(input.innerPartition().get())));
    }
    TableSchema schema = new TableSchema(List.copyOf(columns.values()), footers.schema().notes());
    Dataset<Row> rows =
        reader
            .schema(TableColumn.carriers(schema.columns()))
            .load(files.stream().map(Path::toString).toArray(String[]::new));
    if (Set.copyOf(List.of(rows.inputFiles())).size() < Set.copyOf(files).size()) {
      throw new IOException(
          "Spark would skip some of the Parquet files, such as one that is still being copied");
    }
    Column[] inOrder =
        schema.names().stream()
            .map(name -> rows.col(QuotingUtils.quoteIdentifier(name)))
            .toArray(Column[]::new);
    return new ParquetTable(rows.select(inOrder), schema, footers.rows());
  }

  /**
   * Returns the name of each directory on the way to a file, up to its {@code =}, if it has one.
   */
  private static List<String> partitionColumns(Path base, Path file) {
    List<String> columns = new ArrayList<>();
    for (Path at = file.getParent(); !at.equals(base); at = at.getParent()) {
      columns.add(0, at.getName().substring(0, at.getName().indexOf('=') + 1));
    }
    return columns;
  }

  /** Returns whether the directories' names hold columns, and refuses those that do so unevenly. */
  private static boolean isPartitioned(Path base, List<Path> files) throws IOException {
    Map<List<String>, Path> layouts = new LinkedHashMap<>();
    for (Path file : files) {
      layouts.putIfAbsent(partitionColumns(base, file), file);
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
