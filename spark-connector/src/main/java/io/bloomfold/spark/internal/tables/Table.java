package io.bloomfold.spark.internal.tables;

import static org.apache.spark.sql.functions.from_json;

import io.bloomfold.hadoop.internal.files.InputFiles;
import io.bloomfold.hadoop.internal.files.LineSplit;
import io.bloomfold.hadoop.internal.files.Locations;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * Files of one format, as rows.
 *
 * @param name what the user called them
 * @param delimiter used by CSV and TSV
 */
public record Table(String name, InputFiles input, Format format, char delimiter) {
  private static final String SHUFFLE_PARTITIONS = "spark.sql.shuffle.partitions";

  /** Sets up a session for these tables, unless the user has chosen otherwise. */
  public static void configure(SparkSession spark, Table... tables) {
    // Names are matched here, and a partition directory's "007" stays as it is.
    spark.conf().set("spark.sql.caseSensitive", true);
    spark.conf().set("spark.sql.sources.partitionColumnTypeInference.enabled", false);
    if (!spark.sparkContext().getConf().contains(SHUFFLE_PARTITIONS)) {
      // Spark's fixed 200 would be too many for a small input and too few for a large one.
      int cores = spark.sparkContext().defaultParallelism();
      long tasks = Stream.of(tables).mapToLong(table -> table.tasks(spark).size()).sum();
      spark.conf().set(SHUFFLE_PARTITIONS, Math.max(tasks, 2L * cores));
    }
  }

  /**
   * Returns the rows with a column for each field. Those of JSON get the types that Spark infers.
   */
  public Dataset<Row> columns(SparkSession spark) throws IOException {
    return switch (format) {
      case LINES -> lines(spark);
      case CSV, TSV -> csv(spark);
      case JSONL -> parsedJson(spark);
      case PARQUET -> parquet(spark);
    };
  }

  /**
   * Returns the index of the column that a user means: by its exact name, or in any letter case.
   */
  public int find(String wanted, List<String> columns) throws IOException {
    Predicate<String> matches =
        columns.contains(wanted)
            ? wanted::equals
            : column -> column.strip().equalsIgnoreCase(wanted.strip());
    List<String> found = columns.stream().filter(matches).toList();
    if (found.size() == 1) {
      return columns.indexOf(found.get(0));
    } else if (format == Format.LINES) {
      throw new IOException(
          "%s is read as lines, which have no column \"%s\"; give --format"
              .formatted(name, wanted));
    }
    throw new IOException(
        "%s has %s column \"%s\"; its columns are %s%s"
            .formatted(
                name,
                found.isEmpty() ? "no" : "more than one",
                wanted,
                columns,
                format.isDelimited() ? CsvRows.delimiterHint(columns, delimiter) : ""));
  }

  Dataset<Row> lines(SparkSession spark) {
    return FileRelation.read(spark, tasks(spark), LineRows.SCHEMA, LineRows::open);
  }

  /** Returns each line of JSON, and then the text of some of its fields. */
  Dataset<Row> jsonLines(SparkSession spark, List<String> fields) {
    return FileRelation.read(
        spark,
        tasks(spark),
        JsonRows.schema(fields),
        (split, conf) -> new JsonRows(split, conf, fields, name -> {}));
  }

  List<List<LineSplit>> tasks(SparkSession spark) {
    // A line break inside quotes looks like any other, so one task reads a whole CSV file.
    return LineSplit.plan(input, spark.sparkContext().defaultParallelism(), !format.isDelimited());
  }

  private Dataset<Row> csv(SparkSession spark) throws IOException {
    char separator = delimiter;
    for (FileStatus file : input.files()) {
      LineSplit whole = LineSplit.of(file, 0, file.getLen());
      try (CsvRows first = new CsvRows(whole, input.conf(), separator)) {
        List<String> names = List.of(first.schema().fieldNames());
        if (!names.isEmpty()) {
          return FileRelation.read(
              spark,
              tasks(spark),
              first.schema(),
              (split, conf) -> new CsvRows(split, conf, separator).like(names, whole.name()));
        }
      }
    }
    throw new IOException(name + " is empty, so it has no header");
  }

  private Dataset<Row> parsedJson(SparkSession spark) {
    Dataset<Row> lines = jsonLines(spark, List.of());
    Map<String, String> options = Map.of("mode", "FAILFAST", "prefersDecimal", "true");
    StructType schema = spark.read().options(options).json(lines.as(Encoders.STRING())).schema();
    return lines.select(from_json(lines.col("line"), schema, options).as("row")).select("row.*");
  }

  private Dataset<Row> parquet(SparkSession spark) throws IOException {
    for (FileStatus file : input.files()) {
      if (InputFiles.isHidden(file.getPath())) {
        throw new IOException(
            Locations.display(file.getPath())
                + ": Spark skips a Parquet file whose name starts with _ or .; rename it");
      }
    }
    DataFrameReader reader =
        spark.read().option("__globPaths__", false).option("mergeSchema", true);
    // Keeps the columns that the names of partition directories hold.
    input.onlyDirectory().ifPresent(base -> reader.option("basePath", base.toString()));
    return reader.parquet(
        input.files().stream().map(file -> file.getPath().toString()).toArray(String[]::new));
  }
}
