package io.bloomfold.cli.internal.tables;

import io.bloomfold.hadoop.internal.files.InputFiles;
import io.bloomfold.hadoop.internal.files.LineSplit;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CollectionAccumulator;

/**
 * Files of one format, as rows.
 *
 * @param name what the user called them
 * @param dialect how they are written, if the format is delimited
 * @param warnings told, on the driver, of what is odd in the files but does not stop a read
 */
public record Table(
    String name, InputFiles input, Format format, Dialect dialect, Consumer<String> warnings) {
  private static final String SHUFFLE_PARTITIONS = "spark.sql.shuffle.partitions";

  /** Sets up a session for these tables, unless the user has chosen otherwise. */
  static void configure(SparkSession spark, Table... tables) {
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

  /** Returns what writes rows as these text files have them. */
  TextSink sink(StructType schema, boolean header) {
    return format.isDelimited()
        ? TextSink.delimited(schema, format, dialect, header)
        : TextSink::lines;
  }

  /** Returns the rows as the format stores them, in which a line of JSON is one string. */
  Dataset<Row> columns(SparkSession spark) throws IOException {
    return switch (format) {
      case LINES -> FileRelation.read(spark, tasks(spark), LineRows.SCHEMA, LineRows::open);
      case JSONL -> new JsonTable(spark, this).read(JsonRows.Fields.NONE);
      case CSV, TSV -> csv(spark);
      case PARQUET -> ParquetTable.read(spark, this).rows();
    };
  }

  /**
   * Returns the index of the column that a user means: by its exact name, or in any letter case.
   */
  int find(String wanted, List<String> columns) throws IOException {
    Predicate<String> matches =
        columns.contains(wanted) ? wanted::equals : column -> isNamed(column, wanted);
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
                format.isDelimited() ? CsvRows.delimiterHint(columns, dialect.delimiter()) : ""));
  }

  static boolean isNamed(String column, String wanted) {
    return column.strip().equalsIgnoreCase(wanted.strip());
  }

  List<List<LineSplit>> tasks(SparkSession spark) {
    // A line break inside quotes looks like any other, so one task reads a whole CSV file.
    return LineSplit.plan(input, spark.sparkContext().defaultParallelism(), !format.isDelimited());
  }

  private Dataset<Row> csv(SparkSession spark) throws IOException {
    Dialect written = dialect;
    for (FileStatus file : input.files()) {
      LineSplit whole = LineSplit.of(file, 0, file.getLen());
      try (CsvRows first = CsvRows.open(whole, input.conf(), written, warnings)) {
        List<String> names = first.columns();
        first.checkHeader();
        if (!names.isEmpty()) {
          CollectionAccumulator<String> odd = TaskWarnings.to(warnings, spark);
          return FileRelation.read(
              spark,
              tasks(spark),
              first.schema(),
              (split, conf) ->
                  CsvRows.open(split, conf, written, odd::add).like(names, whole.name()));
        }
      }
    }
    throw new IOException(name + " is empty, so it has no header");
  }
}
