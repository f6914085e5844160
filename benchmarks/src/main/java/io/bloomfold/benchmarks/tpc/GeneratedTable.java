package io.bloomfold.benchmarks.tpc;

import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** A table at one scale, each of whose files can be generated without the others. */
interface GeneratedTable extends Serializable {
  String name();

  StructType schema();

  int files();

  /** Generates one file's rows. Files count from 0. */
  Iterator<InternalRow> rows(int file);

  /**
   * Reads the table from Parquet under the directory, and first writes it unless it is complete.
   */
  default Dataset<Row> stored(SparkSession spark, Path directory) {
    Path path = directory.resolve(name());
    if (!Files.exists(path.resolve("_SUCCESS"))) {
      System.err.println("generating " + path);
      JavaRDD<InternalRow> rows =
          JavaSparkContext.fromSparkContext(spark.sparkContext())
              .parallelize(IntStream.range(0, files()).boxed().toList(), files())
              .flatMap(this::rows);
      ((org.apache.spark.sql.classic.SparkSession) spark)
          .internalCreateDataFrame(rows.rdd(), schema(), false)
          .write()
          .mode("overwrite")
          .parquet(path.toString());
    }
    return spark.read().schema(schema()).parquet(path.toString());
  }
}
