package io.bloomfold.sparktest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomfold.spark.UrlRules;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Rules v2 merge all of a page's spellings, and no two pages. */
class UrlPropertiesTest {
  private static final UrlRules STANDARDS_ONLY =
      UrlRules.v2().keepingFragments().keepingQueryOrder().keepingDoubledSlashes();

  /** A URL's parts, each in its normal form and with its delimiter. */
  record Page(String scheme, String user, String host, String port, List<String> path, String end) {
    String url() {
      return scheme + "://" + user + host + port + "/" + String.join("/", path) + end;
    }
  }

  @Provide
  Arbitrary<Page> pages() {
    Arbitrary<String> word =
        Arbitraries.of(
                "a", "B", "-", "~", "=", "+", ";", "@", ":", "%2F", "%25", "%3D", "%26", "%20",
                "%C3%A9", "x.")
            .list()
            .ofMaxSize(3)
            .map(pieces -> String.join("", pieces));
    Arbitrary<String> query =
        word.list().ofMaxSize(3).map(all -> all.isEmpty() ? "" : "?" + String.join("&", all));
    Arbitrary<String> fragment = Arbitraries.oneOf(Arbitraries.just(""), word.map("#"::concat));
    return Combinators.combine(
            Arbitraries.of("http", "https"),
            Arbitraries.of("", "ann@", "Ann@", "ann:pw@", ":pw@", "a%40b@"),
            Arbitraries.of("a.example", "a.example.", "xn--fa-hia.example", "192.0.2.1", "[::1]"),
            Arbitraries.of("", ":0", ":8080"),
            word.list().ofMinSize(1).ofMaxSize(4),
            Combinators.combine(query, fragment).as(String::concat))
        .as(Page::new);
  }

  /** Since a page is the normal form of each of its spellings, no two pages share one. */
  @Property(seed = "1", tries = 5000)
  void everySpellingOfAPageGivesThatPage(@ForAll("pages") Page page, @ForAll long seed) {
    String spelled = spell(page, new Random(seed));
    assertThat(STANDARDS_ONLY.normalize(spelled)).as(spelled).isEqualTo(page.url());
    assertThat(UrlRules.v2().normalize(spelled)).isEqualTo(UrlRules.v2().normalize(page.url()));
  }

  @Property(seed = "2", tries = 5000)
  void theSwitchedRulesOnlyReorderParametersAndDropSlashesAndTheFragment(
      @ForAll("pages") Page page) {
    String[] given = page.url().split("#", -1)[0].split("\\?", -1);
    String[] normal = UrlRules.v2().normalize(page.url()).split("\\?", -1);
    assertThat(normal).hasSameSizeAs(given);
    assertThat(normal[0])
        .isEqualTo(given[0].replaceFirst("//", "\0").replaceAll("/+", "/").replace("\0", "//"));
    if (given.length > 1) {
      assertThat(normal[1].split("&", -1)).containsExactlyInAnyOrder(given[1].split("&", -1));
    }
  }

  @Property(seed = "3", tries = 5000)
  void anyTextNormalizesOnceAndForAll(@ForAll("starts") String start, @ForAll String rest) {
    for (UrlRules rules : List.of(STANDARDS_ONLY, UrlRules.v2().strippingTracking())) {
      String normal = rules.normalize(start + rest);
      assertThat(rules.normalize(normal)).isEqualTo(normal);
    }
  }

  @Provide
  Arbitrary<String> starts() {
    return Arbitraries.of(
        "", "http://", "http://a/", "http://a/?", "http://a/#", "x://", "x://a/%");
  }

  private static String spell(Page page, Random random) {
    String host =
        switch (page.host()) {
          case "xn--fa-hia.example" -> any(random, page.host(), "faß.example", "FAẞ。example");
          case "192.0.2.1" -> any(random, page.host(), "0xC0.0.2.1.", "3221225985", "0300.513");
          case "[::1]" -> any(random, page.host(), "[0:0::0001]", "[::0.0.0.1]");
          default ->
              escapeSome(any(random, page.host(), page.host().toUpperCase(Locale.ROOT)), random);
        };
    String usual = page.scheme().equals("http") ? ":80" : ":443";
    String path =
        page.path().stream()
            .map(
                segment ->
                    any(random, "/", "\\", "/./", "/z/../", "//%2E./")
                        + escapeSome(segment, random))
            .collect(Collectors.joining());
    return any(random, "", " ")
        + any(random, page.scheme(), page.scheme().toUpperCase(Locale.ROOT))
        + "://"
        + (page.user().isEmpty()
            ? any(random, "", "@", ":@")
            : page.user().replace("%40", any(random, "%40", "@")))
        + host
        + (page.port().isEmpty() ? any(random, "", ":", usual) : page.port().replace(":", ":0"))
        + path
        + escapeSome(page.end(), random);
  }

  private static String escapeSome(String text, Random random) {
    String letter = any(random, "a", "x", "-", "~", ".");
    return text.replace("%C3%A9", any(random, "%C3%A9", "é"))
        .replace(letter, "%" + HexFormat.of().formatHex(letter.getBytes(UTF_8)))
        .replace("%2F", any(random, "%2F", "%2f"));
  }

  private static String any(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
