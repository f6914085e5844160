package io.bloomfold.sparktest;

import io.bloomfold.spark.Dedup;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A way in which people make the small side of an upsert from a batch that has each row twice. */
enum MergeSource {
  STORED,
  ROW_NUMBER,
  DROP_DUPLICATES,
  MAX_BY,
  BLOOMFOLD_DISTINCT,
  CACHED_ROW_NUMBER,
  CACHED_DROP_DUPLICATES,
  BUCKETED,
  LIST,
  JOINED;

  /** Makes the view "source" of the view "batch", which has the columns id, k, p and v. */
  void create(SparkSession spark, Path folder) {
    Dataset<Row> batch = spark.table("batch");
    String name = "s" + UUID.randomUUID().toString().replace("-", "");
    String path = folder.resolve(name).toString();
    Dataset<Row> source =
        switch (this) {
          case STORED -> {
            batch.distinct().write().parquet(path);
            yield spark.read().parquet(path);
          }
          case ROW_NUMBER, CACHED_ROW_NUMBER ->
              spark.sql(
                  "SELECT id, k, p, v FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY"
                      + " id) AS n FROM batch) WHERE n = 1");
          case DROP_DUPLICATES, CACHED_DROP_DUPLICATES -> batch.dropDuplicates("k");
          case MAX_BY ->
              spark.sql(
                  "SELECT max(id) AS id, k, max_by(p, id) AS p, max_by(v, id) AS v FROM batch GROUP"
                      + " BY k");
          case BLOOMFOLD_DISTINCT -> Dedup.distinct(batch, "k");
          case BUCKETED -> {
            batch.distinct().write().bucketBy(3, "k").option("path", path).saveAsTable(name);
            yield spark.table(name);
          }
          case LIST ->
              spark.createDataFrame(
                  JavaSparkContext.fromSparkContext(spark.sparkContext())
                      .parallelize(batch.distinct().collectAsList()),
                  batch.schema());
          case JOINED ->
              spark.sql(
                  "SELECT DISTINCT b.* FROM batch b JOIN (SELECT DISTINCT id FROM batch) USING (id)");
        };
    (name().startsWith("CACHED") ? source.cache() : source).createOrReplaceTempView("source");
  }
}
