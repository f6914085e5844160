package io.bloomfold.cli.internal.tables;

import io.bloomfold.cli.internal.formats.CsvRows;
import io.bloomfold.cli.internal.formats.Dialect;
import io.bloomfold.cli.internal.formats.Format;
import io.bloomfold.cli.internal.formats.parquet.TableColumn;
import io.bloomfold.hadoop.internal.files.Compression;
import io.bloomfold.hadoop.internal.files.InputFiles;
import io.bloomfold.hadoop.internal.files.LineSplit;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.Parallel;
import java.io.IOException;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;

/**
 * Files of one format, as rows.
 *
 * @param name what the user called them
 * @param dialect how they are written, if the format is delimited
 * @param warnings told, on the driver, of what is odd in the files but does not stop a read
 */
public record InputTable(
    String name, InputFiles input, Format format, Dialect dialect, Consumer<String> warnings) {
  private static final String SHUFFLE_PARTITIONS = "spark.sql.shuffle.partitions";

  /** What a compressed file is taken to unpack to. */
  private static final int COMPRESSION_RATIO = 8;

  public InputTable {
    warnings = new FewWarnings(warnings);
  }

  /** Sets up a session for these tables, unless the user has chosen otherwise. */
  static void configure(SparkSession spark, InputTable... tables) {
    // Names are matched here.
    spark.conf().set("spark.sql.caseSensitive", true);
    // A cast of bad text must fail, and not give a null, which would skip a key or match nothing.
    spark.conf().set("spark.sql.ansi.enabled", true);
    if (!spark.sparkContext().getConf().contains(SHUFFLE_PARTITIONS)) {
      // Spark's fixed 200 would be too many for a small input and too few for a large one.
      int cores = spark.sparkContext().defaultParallelism();
      long tasks = Stream.of(tables).mapToLong(table -> table.tasks(cores).size()).sum();
      spark.conf().set(SHUFFLE_PARTITIONS, Math.max(tasks, 2L * cores));
    }
  }

  /**
   * Returns the index of the column that a user means: by its exact name, or in any letter case.
   */
  int find(String wanted, List<String> columns) throws IOException {
    Predicate<String> matches =
        columns.contains(wanted) ? wanted::equals : column -> Format.isNamed(column, wanted);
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

  /** Returns the refusal of a column as the key of a filter or a state. */
  IOException cannotStore(String column, TableColumn type) {
    return new IOException(
        "%s: the column \"%s\" is %s, but a stored key must be text, bytes, a UUID or an integer other than UINT64"
            .formatted(name, column, type.typeName()));
  }

  List<List<LineSplit>> tasks(int cores) {
    // A line break inside quotes looks like any other, so one task reads a whole CSV file.
    return LineSplit.plan(input, cores, !format.isDelimited());
  }

  /** Returns whether the files are on this machine. */
  public boolean isLocal() {
    return input.files().stream().allMatch(file -> Locations.isLocal(file.getPath()));
  }

  /** Returns about how many bytes the files unpack to. */
  long unpackedBytes() {
    return input.files().stream()
        .mapToLong(
            file ->
                file.getLen()
                    * (Compression.isCompressed(file.getPath().getName()) ? COMPRESSION_RATIO : 1))
        .sum();
  }

  /** Reads the splits of one task. */
  interface Task<T> extends Serializable {
    Iterator<T> read(List<LineSplit> splits, Configuration conf) throws IOException;
  }

  /** Runs a task on all of the table's splits, and returns what they give, in order. */
  public interface Scanner {
    List<String> collect(Task<String> task) throws IOException;
  }

  public Scanner scanOn(SparkSession spark) {
    return task -> read(spark, task).collect();
  }

  public Scanner scanHere(int cores) {
    return task ->
        Parallel.map(tasks(cores), cores, splits -> task.read(splits, input.conf())).stream()
            .<String>mapMulti(Iterator::forEachRemaining)
            .toList();
  }

  /** Returns what the executors make of all splits. */
  <T> JavaRDD<T> read(SparkSession spark, Task<T> task) {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    Broadcast<SerializableConfiguration> conf = broadcastConf(context);
    List<List<LineSplit>> tasks = tasks(context.defaultParallelism());
    return context
        .parallelize(tasks, Math.max(1, tasks.size()))
        .flatMap(splits -> task.read(splits, conf.value().value()));
  }

  Broadcast<SerializableConfiguration> broadcastConf(JavaSparkContext context) {
    return context.broadcast(new SerializableConfiguration(input.conf()));
  }
}
