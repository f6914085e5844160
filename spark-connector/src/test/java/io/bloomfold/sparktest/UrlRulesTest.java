package io.bloomfold.sparktest;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bloomfold.spark.BloomfoldExtensions;
import io.bloomfold.spark.UrlRules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UrlRulesTest {
  private static final UrlRules RULES = UrlRules.standard();

  /** States store these forms, so no row of this table may ever change. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          HTTP://Example.ORG:80/a/./b/../%63?z=1&a=2#top | http://example.org/a/c?a=2&z=1
          https://user:secret@bücher.example//é x       | https://xn--bcher-kva.example/%C3%A9%20x
          example.org                                   | http://example.org/
          http://a.example/p%2d1/?q=f                   | http://a.example/p-1/?q=f
          http://a.example/%7e%7e ?b=%2d&a              | http://a.example/~~%20?a&b=-
          http://www3288.com/                           | http://www3288.com/
          http://a.example/a%23b                        | http://a.example/a%23b
          http://a.example/a&b                          | http://a.example/a&b
          http://a.example/%                            | http://a.example/%25
          http://a.example../                           | http://a.example/
          http://a.example/?utm_source=x                | http://a.example/?utm_source=x
          %                                             | %
          not a URL                                     | not a URL
          ann@a.example                                 | ann@a.example
          //a.example/x                                 | //a.example/x
          http://faß.example/                           | http://faß.example/
          http://[::1]/x                                | http://[::1]/x
          """)
  void aUrlHasItsNormalForm(String url, String normal) {
    assertThat(RULES.normalize(url)).isEqualTo(normal);
    assertThat(RULES.normalize(normal)).isEqualTo(normal);
  }

  @Test
  void optionsStripTrackingAndKeepFragments() {
    String url = "http://A.example/?utm_source=x&id=7&gclid=y#Part";
    assertThat(RULES.strippingTracking().normalize(url)).isEqualTo("http://a.example/?id=7");
    assertThat(RULES.strippingTracking().keepingFragments().normalize(url))
        .isEqualTo("http://a.example/?id=7#Part");
    assertThat(RULES.keepingFragments().normalize("http://a.example/#"))
        .isEqualTo("http://a.example/");
  }

  /** A leading space takes a URL past the shortcut for those that are already normal. */
  @Test
  void anyTextNormalizesOnceAndForAllAndTheShortcutAgrees() {
    List<String> starts = List.of("http://", "https://", "http://a.example/", "https://a-1.b/", "");
    List<String> pieces =
        List.of("a a a a Z 1 / / . .. - _ ~ , = + : ; & ! % %2e %41 ? # @ é \\ [".split(" ", -1));
    Random random = new Random(6);
    for (int i = 0; i < 100_000; i++) {
      StringBuilder text = new StringBuilder(starts.get(random.nextInt(starts.size())));
      random
          .ints(random.nextInt(9), 0, pieces.size())
          .forEach(piece -> text.append(pieces.get(piece)));
      UrlRules rules = i % 2 == 0 ? RULES : RULES.keepingFragments().strippingTracking();
      String normal = rules.normalize(text.toString());
      assertThat(rules.normalize(normal)).as("%s", text).isEqualTo(normal);
      assertThat(rules.normalize(" " + text).strip()).as("%s", text).isEqualTo(normal);
    }
  }

  @Test
  void crawlerCommonsOwnCasesPass() throws IOException {
    Path cases = Path.of("../../../shared/data/weirdToNormalizedUrls.csv");
    assumeTrue(Files.exists(cases), "the public data is not beside this checkout");
    List<String[]> pairs =
        Files.readAllLines(cases).stream()
            .filter(line -> !line.isBlank() && !line.startsWith("#"))
            .map(line -> line.replaceAll("^\"(.*)\"\"\",", "$1\",").split(",", 2))
            .toList();
    assertThat(pairs)
        .hasSize(112)
        .allSatisfy(pair -> assertThat(RULES.normalize(pair[0])).isEqualTo(pair[1].strip()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theRulesAreAColumnAndASqlFunctionThatKeepBadBytes(boolean codegen) {
    SparkSession spark = TestSpark.local();
    TestSpark.setCodegen(spark, codegen);
    BloomfoldExtensions.register(spark);
    Dataset<Row> urls =
        spark
            .range(0, 3, 1, 1)
            .selectExpr(
                "CASE id WHEN 0 THEN 'A.example#x' WHEN 1 THEN concat('A.example/', string(X'FF')) END AS url");
    assertThat(
            urls.select(
                    RULES.normalize(col("url")).equalTo(col("url")),
                    expr("bloomfold_normalize_url(url, false, true)"))
                .collectAsList())
        .containsExactly(
            RowFactory.create(false, "http://a.example/#x"),
            RowFactory.create(true, "A.example/\uFFFD"),
            RowFactory.create(null, null));
  }
}
