package io.bloomfold.sparktest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.bloomfold.spark.DedupState;
import io.bloomfold.spark.UrlRules;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which version of the URL rules a state has, and keeps. */
class UrlStateTest {
  private static final String LOG = DedupState.class.getName();

  private final SparkSession spark = TestSpark.local();

  @TempDir private Path folder;
  private int runs;

  /** The golden state took the URLs of day 0, among others. */
  @Test
  void aReleasedStateGoesOnWithV1AndSaysSoOnce() throws IOException {
    Days.copy(Path.of("../src/test/resources/golden/v1/exact"), folder.resolve("state"));
    StringWriter log = new StringWriter();
    Appender appender = WriterAppender.newBuilder().setName("test").setTarget(log).build();
    appender.start();
    Logger logger = (Logger) LogManager.getLogger(LOG);
    logger.addAppender(appender);
    logger.setAdditive(false);
    Configurator.setLevel(LOG, Level.WARN);
    try {
      String known = Days.urls(0, 300).get(0).replace("//", "//ann@");
      assertThat(run(UrlRules.v1(), known, "A.example")).containsExactly("A.example");
      assertThat(log.toString()).doesNotContain("v2");
      assertThat(run(UrlRules.standard(), "a.example/", "b.example")).containsExactly("b.example");
      assertThat(run(UrlRules.standard(), "http://b.example/?=x")).isEmpty();
    } finally {
      Configurator.setLevel(LOG, Level.OFF);
      logger.removeAppender(appender);
    }
    assertThat(log.toString())
        .containsOnlyOnce("goes on with URL rules v1")
        .contains("To move to v2");
    assertThatIOException()
        .isThrownBy(() -> run(UrlRules.v2(), "c"))
        .withMessageContaining("URL rules v1, but this run has v2");
    assertThatIOException()
        .isThrownBy(() -> run(UrlRules.standard().keepingDoubledSlashes(), "c"))
        .withMessageContainingAll("has URL rules v1, which cannot keep", "To move to v2");
  }

  /** The golden state took the first list of URLs below, with the switch that it is opened with. */
  @Test
  void aStateWithV2StillOpens() throws IOException {
    Days.copy(Path.of("../src/test/resources/golden/v1/url-rules-v2"), folder.resolve("state"));
    UrlRules rules = UrlRules.standard().keepingQueryOrder();
    assertThat(
            run(
                rules,
                "http://faß.example/é",
                "http://[::1]/?b&a",
                "https://u@a.example//x",
                "Docs"))
        .isEmpty();
    assertThat(
            run(
                rules,
                "http://xn--fa-hia.example/%c3%a9",
                "http://fass.example/é",
                "http://[0::1]:80/?b&a",
                "http://[::1]/?a&b",
                "https://u@a.example/x#y",
                "docs"))
        .containsExactly("http://fass.example/é", "http://[::1]/?a&b", "docs");
    assertThatIOException()
        .isThrownBy(() -> run(UrlRules.v1(), "c"))
        .withMessageContaining("URL rules v2+keep-query-order, but this run has v1");
  }

  private List<String> run(UrlRules rules, String... urls) throws IOException {
    List<String> kept = new ArrayList<>();
    DedupState.exact(spark, folder + "/state")
        .withUrlRules(rules)
        .writeNewRows(
            Days.batch(spark, List.of(urls)),
            folder + "/out-" + runs++,
            (rows, directory) -> kept.addAll(rows.as(Encoders.STRING()).collectAsList()));
    return kept;
  }
}
