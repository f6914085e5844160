package io.bloomfold.sparktest;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomfold.UrlNormalizer;
import io.bloomfold.spark.BloomfoldExtensions;
import io.bloomfold.spark.UrlRules;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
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
  void aUrlHasItsNormalFormUnderV1(String url, String normal) {
    assertThat(UrlRules.v1().normalize(url)).isEqualTo(normal);
    assertThat(UrlRules.v1().normalize(normal)).isEqualTo(normal);
  }

  /** Nor may any row of this one. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '$',
      textBlock =
          """
          HTTP://Example.ORG:80/a/./b/../%63?z=1&a=2#top | http://example.org/a/c?a=2&z=1
          https://user:secret@bücher.example//é x        | https://user:secret@xn--bcher-kva.example/%C3%A9%20x
          https://ann@example.org:pw@shop.example/a      | https://ann%40example.org:pw@shop.example/a
          https://:@a.example:0443                       | https://a.example/
          http:\\\\a.example\\b?c\\d                     | http://a.example/b?c\\d
          https://s.example/a//../b                      | https://s.example/a/b
          http://a.example/a/%2E%2e/b/.                  | http://a.example/b/
          http://a.example/%7e%2f%c3%a9?b=%2d'&a         | http://a.example/~%2F%C3%A9?a&b=-%27
          http://A.example/%%34%31/%41                   | http://a.example/%%34%31/A
          http://a.example/?b=2&a=9&b=1&a=8              | http://a.example/?a=9&a=8&b=2&b=1
          http://faß.example/                            | http://xn--fa-hia.example/
          http://fa%C3%9F.example/                       | http://xn--fa-hia.example/
          http://FAẞ.example/                            | http://xn--fa-hia.example/
          http://βόλος.example/                          | http://xn--nxasmm1c.example/
          http://Ａ。example/                            | http://a.example/
          http://[0:0:0:0:0:0:0:1]:80/x                  | http://[::1]/x
          http://[2001:DB8:0:0:1:0:0:1]:8080             | http://[2001:db8::1:0:0:1]:8080/
          http://[::ffff:192.0.2.1]/                     | http://[::ffff:c000:201]/
          http://0xC0.0.01001/                           | http://192.0.2.1/
          http://192.0.513/                              | http://192.0.2.1/
          HDFS://nn:8020/a%2Db//c?z&a                    | hdfs://nn:8020/a-b//c?z&a
          """)
  void aUrlHasItsNormalFormUnderV2(String url, String normal) {
    assertThat(UrlRules.v2().normalize(url)).isEqualTo(normal);
    assertThat(RULES.normalize(url)).isEqualTo(normal);
    assertThat(RULES.normalize(normal)).isEqualTo(normal);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "Docs/a.html",
        "A.example",
        "//A.example/x",
        "Note: see #1",
        "MAILTO:ann@a.example",
        "FILE:///C:/../a",
        "HTTP://",
        "HTTP://a b/",
        "HTTP://a.example:65536/",
        "HTTP://[1::2::3]/",
        "HTTP://1.2.3.256/",
        "HTTP://%FF.example/",
        "HTTP://a\u200db.example/",
        "HTTP://a.example/1\t23",
        "HTTP://a.example/\ud800"
      })
  void textThatIsNotAUrlStaysAsItIs(String text) {
    assertThat(RULES.normalize(text)).isEqualTo(text);
  }

  @Test
  void aHostOfAnyLengthIsHandled() {
    for (String host : List.of("a" + "\u0301\u0316".repeat(500_000), "\u3316".repeat(900))) {
      assertThat(RULES.normalize("HTTP://" + host)).isEqualTo("HTTP://" + host);
    }
  }

  @Test
  void differentPagesStayApart() {
    List<String> pages =
        List.of(
            "https://ann@example.org:pw@shop.example/a",
            "https://ann@example.org:pw@news.example/a",
            "https://shop.example/a",
            "https://q.example/p?=a",
            "https://q.example/p?=b",
            "https://q.example/p?",
            "https://q.example/p",
            "https://q.example/p/",
            "https://q.example./p",
            "http://q.example/p",
            "https://q.example/r?a",
            "https://q.example/r?a=",
            "https://q.example/r?a&",
            "https://q.example/r?a=1&a=2",
            "https://q.example/r?a=2&a=1",
            "https://q.example/r?a=1+2",
            "https://q.example/r?a=1%202",
            "https://q.example/r?a=1%2B2",
            "Docs/a.html",
            "docs/a.html",
            "https://s.example/a//../b",
            "https://s.example/b",
            "https://s.example/a%2Fb",
            "https://s.example/%",
            "https://s.example/%25",
            "https://fass.example/",
            "https://fa%C3%9F.example/",
            "s3a://bucket/a//b",
            "s3a://bucket/a/b");
    assertThat(pages.stream().map(RULES::normalize)).doesNotHaveDuplicates();
  }

  @Test
  void eachSwitchChangesItsOwnRule() {
    String url = "http://A.example/a//b?z&utm_source=x&id=7&gclid=y#Part";
    assertThat(
            Stream.of(
                    RULES.strippingTracking(),
                    RULES.strippingTracking().keepingFragments(),
                    RULES.keepingQueryOrder().strippingTracking(),
                    RULES.keepingDoubledSlashes(),
                    UrlRules.v1().keepingFragments().strippingTracking())
                .map(rules -> rules.normalize(url)))
        .containsExactly(
            "http://a.example/a/b?id=7&z",
            "http://a.example/a/b?id=7&z#Part",
            "http://a.example/a/b?z&id=7",
            "http://a.example/a//b?gclid=y&id=7&utm_source=x&z",
            "http://a.example/a/b?id=7&z#Part");
    assertThat(RULES.strippingTracking().normalize("http://a.example/?gclid=y"))
        .isEqualTo("http://a.example/");
    assertThatIllegalArgumentException()
        .isThrownBy(UrlRules.v1()::keepingQueryOrder)
        .withMessageContaining("needs v2");
  }

  @Test
  void bothVersionsKeepTheirFingerprints() {
    assertThat(UrlFingerprints.ofV1(UrlRules.v1())).isEqualTo(UrlFingerprints.V1);
    assertThat(UrlFingerprints.ofV2(UrlRules.v2())).isEqualTo(UrlFingerprints.V2);
  }

  @Test
  void theCoreAppliesTheRulesOfTheSameName() {
    for (UrlRules rules : List.of(UrlRules.v1().keepingFragments(), RULES.strippingTracking())) {
      UrlNormalizer core = UrlNormalizer.named(rules.name());
      UrlFingerprints.texts(false)
          .limit(3000)
          .forEach(text -> assertThat(core.normalize(text)).isEqualTo(rules.normalize(text)));
    }
  }

  /** A leading space takes a URL past the shortcut for those that are already normal. */
  @Test
  void anyTextNormalizesOnceAndForAllAndTheShortcutAgrees() {
    UrlRules switched = RULES.keepingFragments().strippingTracking().keepingDoubledSlashes();
    for (UrlRules rules : List.of(UrlRules.v1(), RULES, switched)) {
      UrlFingerprints.texts(!rules.equals(UrlRules.v1()))
          .map(String::strip)
          .forEach(
              text -> {
                String normal = rules.normalize(text);
                assertThat(rules.normalize(normal)).as(text).isEqualTo(normal);
                assertThat(rules.normalize(" " + text).strip()).as(text).isEqualTo(normal);
              });
    }
  }

  @Test
  void aColumnGivesWhatAStringDoes() {
    List<String> texts = UrlFingerprints.texts(true).limit(3000).toList();
    assertThat(
            Days.batch(TestSpark.local(), texts)
                .select(RULES.normalize(col("url")))
                .as(Encoders.STRING())
                .collectAsList())
        .isEqualTo(texts.stream().map(RULES::normalize).toList());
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
                "CASE id WHEN 0 THEN 'http://A.example#x' WHEN 1 THEN concat('http://A.example/', string(X'FF')) END AS url");
    assertThat(
            urls.select(
                    RULES.normalize(col("url")).equalTo(col("url")),
                    expr("bloomfold_normalize_url(url, false, true)"))
                .collectAsList())
        .containsExactly(
            RowFactory.create(false, "http://a.example/#x"),
            RowFactory.create(true, "http://A.example/\uFFFD"),
            RowFactory.create(null, null));
  }

  @Test
  void sqlTakesTheNameOfAnyRules() {
    SparkSession spark = TestSpark.local();
    BloomfoldExtensions.register(spark);
    String call = "bloomfold_normalize_url('http://u@A.example//?b&a&gclid', %s)";
    Dataset<Long> one = spark.range(1);
    assertThat(
            one.selectExpr(
                    call.formatted("true"),
                    call.formatted("'v1'"),
                    call.formatted("'v2+keep-doubled-slashes+keep-query-order+strip-tracking'"))
                .first())
        .isEqualTo(
            RowFactory.create(
                "http://u@a.example/?a&b",
                "http://a.example/?a&b&gclid",
                "http://u@a.example//?b&a"));
    for (String name : List.of("'v3'", "'v2+keep-order'", "'keep-fragments'")) {
      assertThatThrownBy(() -> one.selectExpr(call.formatted(name)))
          .hasStackTraceContaining("give v1 or v2");
    }
    assertThatThrownBy(() -> one.selectExpr(call.formatted("'v1+keep-query-order'")))
        .hasStackTraceContaining("needs v2");
  }
}
