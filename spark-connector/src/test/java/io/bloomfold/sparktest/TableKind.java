package io.bloomfold.sparktest;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** A way to store rows whose key is the column k. */
enum TableKind {
  PARQUET("parquet"),
  PARQUET_V2("parquet"),
  PARQUET_PARTITIONED("parquet", "PARTITIONED BY (k)"),
  PARQUET_BUCKETED("parquet", "CLUSTERED BY (k) INTO 3 BUCKETS"),
  PARQUET_WIDENED("parquet"),
  ORC("orc"),
  ORC_PARTITIONED("orc", "PARTITIONED BY (k)"),
  ORC_WIDENED("orc"),
  CSV("csv"),
  CACHE("parquet"),
  ICEBERG("iceberg", "PARTITIONED BY (k)"),
  ICEBERG_BUCKETED("iceberg", "PARTITIONED BY (bucket(4, k), bucket(4, parent))"),
  ICEBERG_TRUNCATED("iceberg", "PARTITIONED BY (truncate(2, k))"),
  ICEBERG_BY_DAY("iceberg", "PARTITIONED BY (days(k))"),
  ICEBERG_WIDENED("iceberg", "PARTITIONED BY (bucket(4, k))"),
  ICEBERG_UUID("iceberg"),
  ICEBERG_RENAMED("iceberg", "PARTITIONED BY (bucket(4, twin))"),
  ICEBERG_PAST("iceberg", "PARTITIONED BY (bucket(4, k), bucket(2, twin))"),
  DELTA("delta"),
  DELTA_PARTITIONED("delta", "PARTITIONED BY (k)"),
  DELTA_WIDENED("delta", "TBLPROPERTIES ('delta.enableTypeWidening' = true)"),
  DELTA_RENAMED("delta", "TBLPROPERTIES ('delta.columnMapping.mode' = 'name')"),
  DELTA_PAST("delta", "TBLPROPERTIES ('delta.columnMapping.mode' = 'id')"),
  DELTA_DELETIONS("delta", "TBLPROPERTIES ('delta.enableDeletionVectors' = true)");

  private static final AtomicInteger TABLES = new AtomicInteger();

  private final String format;
  private final String layout;

  TableKind(String format) {
    this(format, "");
  }

  TableKind(String format, String layout) {
    this.format = format;
    this.layout = layout;
  }

  boolean isLakehouse() {
    return format.equals("iceberg") || format.equals("delta");
  }

  /** Returns whether such a table can have such a key. */
  boolean takes(KeyKind key) {
    String refused =
        switch (format) {
          case "iceberg" -> "COLLATED MONTHS SECONDS STRUCT ARRAY CHAR";
          case "delta" -> "MONTHS SECONDS COLLATED";
          case "csv" -> "STRUCT ARRAY BINARY";
          default -> "";
        };
    if (layout.contains("bucket(")) {
      refused += " BOOLEAN FLOAT DOUBLE";
    } else if (layout.contains("BY (k)")) {
      refused += " STRUCT ARRAY COLLATED BINARY";
    }
    String only =
        switch (this) {
          case ICEBERG_TRUNCATED -> "INT BIGINT DECIMAL STRING BINARY";
          case ICEBERG_BY_DAY -> "DATE TIMESTAMP TIMESTAMP_NTZ";
          case ICEBERG_WIDENED -> "BIGINT DECIMAL WIDE_DECIMAL";
          case ICEBERG_UUID -> "UUID";
          case ORC_WIDENED -> "INT BIGINT DOUBLE DECIMAL WIDE_DECIMAL";
          default -> key == KeyKind.UUID ? "" : key.name();
        };
    return List.of(only.split(" ")).contains(key.name())
        && !List.of(refused.split(" ")).contains(key.name())
        && !(is("WIDENED") && key.narrower().isEmpty())
        && (key != KeyKind.COLLATED || TestSpark.hasCollations());
  }

  /**
   * Stores rows, and returns the query that reads them.
   *
   * @param rows have the key k, and a column twin of the same type, with which k may swap its name
   */
  String store(Dataset<Row> rows, KeyKind key, Path folder) {
    SparkSession spark = rows.sparkSession();
    String name = (format.equals("iceberg") ? "ice.db.t" : "t") + TABLES.incrementAndGet();
    String type = is("WIDENED") ? key.narrower().orElseThrow() : key.type;
    if (layout.contains("BY (k)") && key == KeyKind.STRING) {
      // The name of a directory cannot hold these.
      rows =
          rows.where(
              "k IS NULL OR length(k) < 40 AND NOT contains(k, chr(0)) AND hex(k) RLIKE '^([0-7].)*$'");
    }
    String columns = "id bigint, g int, ts timestamp, parent bigint, twin %1$s, k %1$s";
    String location = format.equals("iceberg") ? "" : "LOCATION '" + folder.resolve(name) + "'";
    String create = "CREATE TABLE %s (%s) USING " + format + " " + layout + " " + location;
    spark.sql(create.formatted(name, columns.formatted(type)));
    if (this == ICEBERG_UUID) {
      spark.sql("ALTER TABLE " + name + " DROP COLUMN k");
      partitionByUuid(spark, name);
      rows = rows.where("length(k) = 36");
    }
    rows = is("WIDENED") ? narrowed(rows, type) : rows;
    rows.selectExpr("id", "g", "ts", "parent", "twin", "k").write().insertInto(name);
    if (is("WIDENED") && isLakehouse()) {
      spark.sql("ALTER TABLE " + name + " ALTER COLUMN k TYPE " + key.type);
    } else if (is("WIDENED")) {
      spark.sql(create.formatted(name + "_wide", columns.formatted(key.type)));
      return name + "_wide";
    } else if (is("RENAMED") || is("PAST")) {
      for (String change : List.of("k TO spare", "twin TO k", "spare TO twin")) {
        spark.sql("ALTER TABLE " + name + " RENAME COLUMN " + change);
      }
    } else if (this == DELTA_DELETIONS) {
      spark.sql("DELETE FROM " + name + " WHERE id % 5 = 0");
    } else if (this == CACHE) {
      spark.catalog().cacheTable(name);
    } else if (this == PARQUET_V2) {
      spark.conf().set("spark.sql.sources.useV1SourceList", "");
      spark.read().parquet(folder.resolve(name).toString()).createOrReplaceTempView(name + "_v2");
      spark.conf().unset("spark.sql.sources.useV1SourceList");
      return name + "_v2";
    }
    return is("PAST") ? name + " VERSION AS OF " + firstVersion(spark, name) : name;
  }

  /** Gives an Iceberg table a partition column k of the type uuid, which SQL cannot name. */
  static void partitionByUuid(SparkSession spark, String name) {
    try {
      Object table =
          MethodUtils.invokeStaticMethod(
              Class.forName("org.apache.iceberg.spark.Spark3Util"),
              "loadIcebergTable",
              spark,
              name);
      Object uuid =
          MethodUtils.invokeStaticMethod(
              Class.forName("org.apache.iceberg.types.Types$UUIDType"), "get");
      Object schema = MethodUtils.invokeMethod(table, "updateSchema");
      MethodUtils.invokeMethod(MethodUtils.invokeMethod(schema, "addColumn", "k", uuid), "commit");
      Object spec = MethodUtils.invokeMethod(table, "updateSpec");
      MethodUtils.invokeMethod(MethodUtils.invokeMethod(spec, "addField", "k"), "commit");
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Dataset<Row> narrowed(Dataset<Row> rows, String type) {
    return rows.withColumn("k", functions.expr("try_cast(k AS " + type + ")"))
        .withColumn("twin", functions.col("k"));
  }

  private long firstVersion(SparkSession spark, String name) {
    return this == DELTA_PAST
        ? 1
        : spark.sql("SELECT snapshot_id FROM " + name + ".snapshots").first().getLong(0);
  }

  private boolean is(String variety) {
    return name().endsWith(variety);
  }
}
