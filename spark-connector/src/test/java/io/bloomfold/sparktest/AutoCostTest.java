package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** Which filters are left out or set apart, since they would cost more than they save. */
class AutoCostTest {
  private final SparkSession spark = Shop.open(AutoQuery.session());

  private void leastScan(long bytes) {
    spark.conf().set(AutoQuery.AUTO + ".minScanBytes", bytes);
  }

  @Test
  void aProbeIsNotCompiledTogetherWithManyJoins() {
    for (int joins : new int[] {2, 9}) {
      String sql =
          IntStream.range(0, joins)
              .mapToObj(
                  " JOIN (SELECT /*+ BROADCAST */ * FROM orders WHERE o_kind = 1) o%1$d ON s_order = o%1$d.o_id"
                      ::formatted)
              .collect(Collectors.joining("", "SELECT * FROM sales", ""));
      AutoQuery query = AutoQuery.run(spark, sql).filters("s_order");
      assertThat(AutoQuery.named(query.result(), "BloomfoldCodeBreak")).hasSize(joins / 9);
    }
  }

  @Test
  void otherColumnsAreTestedForNullOnlyInTheRowsThatPass() {
    AutoQuery query =
        AutoQuery.run(
                spark,
                "SELECT * FROM sales JOIN orders ON s_order = o_id WHERE o_kind = 1 AND s_note IS NOT NULL")
            .filters("s_order");
    assertThat(query.probes().get(0).children().head().verboseString(100))
        .contains("isnotnull(s_order")
        .doesNotContain("s_note");
  }

  @Test
  void aSmallResultOfALargeScanDoesNotWait() {
    leastScan(50_000);
    AutoQuery query =
        AutoQuery.run(
            spark,
            """
            WITH sums AS (SELECT s_amount, sum(s_note) AS total FROM sales GROUP BY 1)
            SELECT * FROM (SELECT * FROM sums WHERE total % 20 = 1) a
              JOIN (SELECT * FROM sums WHERE total IS NOT NULL) b ON a.s_amount = b.s_amount + 1""");
    assertThat(query.probes()).isEmpty();
  }

  @Test
  void aSmallTableDoesNotWaitForAMuchLargerOne() {
    String sql =
        "SELECT * FROM customers JOIN sales ON c_id = s_order WHERE s_amount = 1 AND s_note % 7 = 1 AND s_note % 5 = 1";
    leastScan(0);
    AutoQuery.run(spark, sql).filters("c_id");
    leastScan(1000);
    AutoQuery.run(spark, sql).spares("c_id");
  }
}
