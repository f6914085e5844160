package io.bloomfold.benchmarks.tpc;

import com.google.common.io.Resources;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** The two suites: their tables, and their queries as Spark's own tests word them. */
public enum Tpc {
  TPCH,
  TPCDS;

  /** The scale for warming up and for checking rows. */
  static final double SMALL = 0.1;

  List<String> queries() {
    return IntStream.rangeClosed(1, this == TPCH ? 22 : 99)
        .boxed()
        .flatMap(
            number ->
                this == TPCDS && List.of(14, 23, 24, 39).contains(number)
                    ? Stream.of("q" + number + "a", "q" + number + "b")
                    : Stream.of("q" + number))
        .toList();
  }

  String text(String query) throws IOException {
    return Resources.toString(
        Resources.getResource(this + "/" + query + ".sql"), StandardCharsets.UTF_8);
  }

  /** Returns a new session with the settings, and with a view of each table. */
  SparkSession open(SparkSession parent, Path data, double scale, Map<String, String> settings) {
    SparkSession spark = parent.newSession();
    settings.forEach(spark.conf()::set);
    if (this == TPCDS && scale <= SMALL) {
      // In tables this small, q90 divides by a count of zero.
      spark.conf().set("spark.sql.ansi.enabled", false);
    }
    Path directory = data.resolve(this + "-" + plain(scale));
    for (GeneratedTable table :
        this == TPCH ? GeneratedTpch.all(scale) : GeneratedTpcds.all(scale)) {
      table.stored(spark, directory).createOrReplaceTempView(table.name());
    }
    return spark;
  }

  static String plain(double scale) {
    return BigDecimal.valueOf(scale).stripTrailingZeros().toPlainString();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
