package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The large side of a join is filtered, however the small one was made. */
class SmallSideTest {
  private final SparkSession spark = AutoQuery.session();
  @TempDir private Path folder;

  @AfterEach
  void clearCaches() {
    spark.catalog().clearCache();
  }

  private void tables(MergeSource source) {
    Statement.inputs(spark, 60_000, "md5(string(id))", "id * 1200", folder);
    spark.table("before").write().parquet(folder + "/large");
    spark.read().parquet(folder + "/large").createOrReplaceTempView("large");
    source.create(spark, folder);
  }

  @ParameterizedTest
  @EnumSource
  void eachSourceOfAnUpsertGivesAFilter(MergeSource source) {
    tables(source);
    AutoQuery.run(spark, "SELECT * FROM large JOIN source USING (k)")
        .filters("k")
        .shufflesLessThan(0.1);
    AutoQuery.run(spark, "SELECT sum(hash(l.*, s.*)) FROM large l FULL JOIN source s USING (k)")
        .shufflesLessThan(0.1);
  }

  @Test
  void rowsThatGoAroundAJoinKeepTheirNumbers() {
    tables(MergeSource.STORED);
    AutoQuery query =
        AutoQuery.run(
            spark,
            "SELECT sum(hash(l.*, s.*)) FROM (SELECT *, monotonically_increasing_id() AS n FROM"
                + " large) l LEFT JOIN source s USING (k)");
    assertThat(AutoQuery.bypassed(query.result())).isTrue();
  }

  /** After its shuffle, stock Spark no longer knows a row's file. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "large LEFT JOIN range(0, 60000, 131, 1) USING (id)",
        "(SELECT *, row_number() OVER (PARTITION BY k ORDER BY id) AS n FROM large) WHERE n = 1"
      })
  void aRowIsAskedForItsFileAsInStockSpark(String from) {
    tables(MergeSource.STORED);
    AutoQuery.run(spark, "SELECT id, v, input_file_name() FROM " + from);
  }

  @Test
  void theKeptSideOfAnOuterJoinMayBeObserved() {
    tables(MergeSource.STORED);
    spark
        .table("source")
        .where("id >= 60000")
        .observe("seen", functions.expr("count(1)"))
        .createOrReplaceTempView("seen");
    AutoQuery query =
        AutoQuery.run(spark, "SELECT * FROM seen LEFT JOIN large USING (k)").shufflesLessThan(0.1);
    assertThat(query.result().queryExecution().observedMetrics())
        .isEqualTo(query.plain().queryExecution().observedMetrics());
  }

  @Test
  void aJoinWithoutAdaptiveExecutionSaysWhyItHasNoFilter() {
    spark.conf().set("spark.sql.adaptive.enabled", false);
    Shop.open(spark);
    String sql = "SELECT count(*) FROM sales JOIN orders ON s_order = o_id";
    assertThat(Logged.during(() -> AutoQuery.run(spark, sql)))
        .contains("no filters while spark.sql.adaptive.enabled is false");
  }
}
