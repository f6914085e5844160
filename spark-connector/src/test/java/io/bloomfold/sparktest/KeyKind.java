package io.bloomfold.sparktest;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A type of key, with its edge values and a run of ordinary ones, all as SQL. */
enum KeyKind {
  BOOLEAN("boolean", "n % 2 = 0", "true"),
  TINYINT("tinyint", "n", "-128; 127; -1"),
  SMALLINT("smallint", "n", "-32768; 32767; -1; 256"),
  INT("int", "n", "-2147483648; 2147483647; -1; 65536"),
  BIGINT(
      "bigint",
      "n",
      "-9223372036854775808; 9223372036854775807; -1; 2147483647; 2147483648; -2147483649;"
          + " 4294967297; 9007199254740993"),
  FLOAT("float", "n / 4", "'-0.0'; 'NaN'; 'Infinity'; '-Infinity'; 0.1; 1.4E-45"),
  DOUBLE(
      "double", "n / 4", "'-0.0'; 'NaN'; -double('NaN'); 'Infinity'; '-Infinity'; 0.1; 4.9E-324"),
  DECIMAL(
      "decimal(18,2)",
      "n",
      "30000000; -30000000; 9999999.99; -0.01; 9999999999999999.99; -9999999999999999.99"),
  WIDE_DECIMAL(
      "decimal(38,4)", "n / 4", "1e15; -0.0001; '9999999999999999999999999999999999.9999'; -1e30"),
  STRING(
      "string",
      "concat('k', n)",
      "''; 'abc'; '！x'; '😀'; 'é'; 'abc '; 'A/b=%'; 'null'; '01'; concat(chr(39), chr(34));"
          + " concat('a', chr(0)); chr(127); X'80'; X'61FF'; X'EFBFBD'; concat(repeat('z', 32), '😀');"
          + " concat(repeat('z', 32), '~'); concat(repeat('z', 31), '😀a'); repeat('z', 2000)"),
  UUID(
      "string",
      "concat('00000000-0000-0000-0000-0000000000', 10 + n)",
      "'unknown'; ''; '1-1-1-1-1'; '80000000-0000-0000-0000-000000000000';"
          + " 'ffffffff-ffff-ffff-ffff-ffffffffffff'"),
  CHAR("char(4)", "concat('k', n)", "''; 'a'; 'a '; ' a'; 'éé'"),
  COLLATED("string collate utf8_lcase", "concat('k', n)", "'K1'; 'K2'; 'é'; 'É'; ''"),
  BINARY("binary", "concat('k', n)", "X''; X'00'; X'0000'; X'80'; X'FF'; X'7F'"),
  DATE(
      "date",
      "date_add(DATE '2024-02-01', n)",
      "'0001-01-01'; '1582-10-04'; '1582-10-10'; '1582-10-15'; '1901-01-01'; '1969-12-31';"
          + " '2011-12-30'; '9998-12-31'; '9999-12-31'; '+10000-01-01'; '-2100-01-01'"),
  TIMESTAMP(
      "timestamp",
      "timestamp_seconds(1700000000 + n * 3601)",
      "'2024-03-10 01:59:59.123456'; '2024-11-03 08:30:00Z'; '2024-11-03 09:30:00Z';"
          + " '1969-12-31 23:59:59.999999Z'; '1582-10-10 12:00:00'; '1883-11-18 12:03:00';"
          + " '1901-01-01 00:00:00Z'; '1971-06-01 00:00:00.000001'; '9998-12-31 23:59:59.999999Z';"
          + " '0001-01-01 00:00:00Z'; '+10000-01-01 00:00:00'"),
  TIMESTAMP_NTZ(
      "timestamp_ntz",
      "date_add(DATE '2024-02-01', n)",
      "'2024-03-10 02:30:00.000001'; '2024-11-03 01:30:00'; '1582-10-10 00:00:00';"
          + " '1969-12-31 23:59:59.999999'"),
  MONTHS("interval year to month", "make_ym_interval(0, n)", "make_ym_interval(-178956970, -8)"),
  SECONDS("interval day to second", "make_dt_interval(n)", "make_dt_interval(0, 0, 0, -0.000001)"),
  STRUCT(
      "struct<a:int,b:double>",
      "struct(n, 0D)",
      "struct(1, -0.0D); struct(1, double('NaN')); struct(int(NULL), 0D); struct(0, double(NULL))"),
  ARRAY(
      "array<string>",
      "array(string(n))",
      "array(); array(NULL); array('1', NULL); array('', '1')");

  /** More than a scan takes as a list. */
  static final int ORDINARY = 44;

  final String type;
  private final String ordinary;
  private final List<String> edges;

  KeyKind(String type, String ordinary, String edges) {
    this.type = type;
    this.ordinary = ordinary;
    this.edges = List.of(edges.split("; "));
  }

  /** The edge values have the first numbers, and null has the last of those. */
  int edges() {
    return edges.size() + 1;
  }

  int size() {
    return edges() + ORDINARY;
  }

  /** Returns all values as the column k, with their numbers as the column i. */
  Dataset<Row> values(SparkSession spark) {
    String cast = "CAST(%s AS " + (this == CHAR ? "string" : type) + ")";
    StringBuilder value = new StringBuilder("CASE i");
    for (int i = 0; i < edges.size(); i++) {
      value.append(" WHEN " + i + " THEN " + cast.formatted(edges.get(i)));
    }
    value.append(" WHEN " + edges.size() + " THEN NULL ELSE " + cast.formatted(ordinary) + " END");
    return spark
        .range(0, size(), 1, 1)
        .selectExpr("int(id) AS i", "int(id) - " + edges() + " AS n")
        .selectExpr("i", value + " AS k");
  }

  /** Returns a type that a table's column may have had before it was widened to this one. */
  Optional<String> narrower() {
    return Optional.ofNullable(
        switch (this) {
          case INT -> "smallint";
          case BIGINT -> "int";
          case DOUBLE -> "float";
          case DECIMAL -> "decimal(9,2)";
          case WIDE_DECIMAL -> "decimal(18,4)";
          case TIMESTAMP_NTZ -> "date";
          default -> null;
        });
  }

  /** Returns a type that Spark compares with this one by a cast. */
  String comparable() {
    return switch (this) {
      case TINYINT, SMALLINT, INT -> "bigint";
      case DATE, TIMESTAMP_NTZ -> "timestamp";
      case TIMESTAMP -> "date";
      case FLOAT -> "double";
      case CHAR -> "string";
      default -> narrower().orElse(type);
    };
  }
}
