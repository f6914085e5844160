package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomfold.spark.BloomfoldExtensions;
import io.bloomfold.spark.Dedup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.runtime.BoxedUnit;

/** An error in Bloomfold's own code never fails a query. */
class FallbackTest {
  private static final String FALLBACK = "spark.bloomfold.fallback";
  private static final String JOIN =
      "SELECT count(*) FROM sales JOIN orders ON string(s_order) = string(o_id) WHERE o_customer = 1";

  /** Kryo refuses to send a Bloom filter whose class is not registered. */
  @Test
  void aQueryGoesOnWhenABuildFailsUnlessItIsATests() {
    Map<String, String> settings = new HashMap<>(AutoQuery.EXTENSION);
    settings.put("spark.master", "local[2]");
    settings.put("spark.kryo.registrationRequired", "true");
    settings.put("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
    SparkSession spark = Shop.open(AutoQuery.forSmallTables(TestSpark.with(settings)));
    assertThatThrownBy(() -> AutoQuery.run(spark, JOIN)).hasStackTraceContaining("not registered");

    spark.conf().set(FALLBACK, true);
    assertThat(Logged.during(() -> assertThat(AutoQuery.run(spark, JOIN).probes()).isEmpty()))
        .contains("failed at building a filter");
  }

  /** Changes nothing, but Bloomfold cannot know that. */
  public static final class SomePlugin implements SparkSessionExtensionsProvider {
    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
      extensions.injectColumnar(spark -> new ColumnarRule());
      return BoxedUnit.UNIT;
    }
  }

  @Test
  void underAnUnknownColumnarPluginQueriesAreLeftAlone() {
    Map<String, String> settings = new HashMap<>(AutoQuery.EXTENSION);
    settings.put("spark.master", "local[2]");
    settings.merge("spark.sql.extensions", "," + SomePlugin.class.getName(), String::concat);
    SparkSession spark = Shop.open(AutoQuery.forSmallTables(TestSpark.with(settings)));
    String log =
        Logged.during(
            () -> {
              for (String sql : new String[] {JOIN, "SELECT DISTINCT s_note FROM sales"}) {
                assertThat(AutoQuery.named(AutoQuery.run(spark, sql).result(), "Bloomfold"))
                    .isEmpty();
              }
            });
    assertThat(log).containsOnlyOnce("Of columnar plug-ins");
  }

  /** The first pass caches its keys, which Spark's own plan does not. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT DISTINCT s_order, s_amount FROM sales",
        "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY s_order"
            + " ORDER BY nullif(s_amount, 5) DESC NULLS FIRST, s_note) AS n FROM sales) WHERE n = 1",
        "SELECT * FROM sales LEFT ANTI JOIN orders ON s_order <=> o_customer",
        "SELECT * FROM (SELECT DISTINCT s_order FROM sales) ANTI JOIN orders ON s_order = o_customer"
      })
  void aDedupIsLeftToSparkWhenItsFirstPassFails(String dedup) {
    SparkSession spark = Shop.open(Tables.session());
    spark.conf().set(FALLBACK, true);
    spark.sparkContext().setLocalProperty(TaskFaults.FAIL_CACHING, "");
    try {
      assertThat(Logged.during(() -> AutoQuery.run(spark, dedup)))
          .contains("failed at the first pass of a dedup");
    } finally {
      spark.sparkContext().setLocalProperty(TaskFaults.FAIL_CACHING, null);
    }
  }

  /** As Gluten and RAPIDS do, this puts an operator of its own below each broadcast. */
  public static final class PlugIn implements SparkSessionExtensionsProvider {
    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
      extensions.injectQueryStageOptimizerRule(
          spark ->
              new Rule<>() {
                @Override
                public SparkPlan apply(SparkPlan stage) {
                  return stage.nodeName().equals("BloomfoldBuild")
                      ? new CoalesceExec(1, stage)
                      : stage;
                }
              });
      return BoxedUnit.UNIT;
    }
  }

  @Test
  void aPlugInMayRunABuildAsAnRdd() {
    String extensions = BloomfoldExtensions.class.getName() + "," + PlugIn.class.getName();
    SparkSession spark =
        TestSpark.with(Map.of("spark.master", "local[2]", "spark.sql.extensions", extensions));

    AutoQuery.run(Shop.open(AutoQuery.forSmallTables(spark)), JOIN).filters("s_order");
  }

  /** Empty class files stand in for code that cannot be linked with a vendor's Spark. */
  @Test
  @Tag("slow")
  void queriesRunThoughTheRulesCannotBeLinked(@TempDir Path folder) throws Exception {
    for (String name :
        List.of("dedup/plan/DedupNode", "join/KeyAt", "plan/AutoSettings", "plan/Hint")) {
      Path broken = folder.resolve("io/bloomfold/spark/internal/" + name + ".class");
      Files.createDirectories(broken.getParent());
      Files.createFile(broken);
    }
    List<String> flags = List.of("-Xbootclasspath/a:" + folder, "-D" + FALLBACK + "=true");

    assertThat(Fork.run(FallbackTest.class, flags, folder))
        .as(Files.readString(folder.resolve("log")))
        .isZero();
  }

  @Test
  @Tag("slow")
  void anUnknownSparkIsToldOnceAndLeftAlone(@TempDir Path folder) throws Exception {
    Files.writeString(folder.resolve("spark-version-info.properties"), "version=4.99.0");

    assertThat(Fork.run(OnAnUnknownSpark.class, List.of("-Xbootclasspath/a:" + folder), folder))
        .as(Files.readString(folder.resolve("log")))
        .isZero();
  }

  public static final class OnAnUnknownSpark {
    public static void main(String[] arguments) {
      TestSpark.local();
      String log =
          Logged.during(
              () -> {
                SparkSession spark = Shop.open(AutoQuery.session());
                Dataset<Row> distinct = Dedup.distinct(spark.table("sales"), "s_order");
                assertThat(AutoQuery.run(spark, JOIN).probes()).isEmpty();
                assertThat(distinct.collectAsList()).hasSize(5000);
                assertThat(AutoQuery.usedAFilter(distinct)).isFalse();
                spark.stop();
              });
      assertThat(log).containsOnlyOnce("but this is 4.99.0");
    }
  }

  public static void main(String[] arguments) {
    SparkSession spark = Shop.open(AutoQuery.session());
    String log =
        Logged.during(
            () -> {
              AutoQuery.run(spark, JOIN);
              AutoQuery.run(spark, "SELECT s_amount FROM sales GROUP BY 1");
            });
    assertThat(log).contains("failed at planning filters", "failed at planning a dedup");
    spark.stop();
  }
}
