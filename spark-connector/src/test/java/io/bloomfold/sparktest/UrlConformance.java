package io.bloomfold.sparktest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.bloomfold.spark.UrlRules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks the URL rules against others' test data. {@code ci/urls} runs it. */
final class UrlConformance {
  private static final UrlRules STANDARDS_ONLY =
      UrlRules.v2().keepingFragments().keepingQueryOrder().keepingDoubledSlashes();

  /** Text that parses alike under any base. */
  private static final Pattern ABSOLUTE = Pattern.compile("[\\x00- ]*[A-Za-z][A-Za-z0-9+.-]*://");

  /** What the standard parses, and the manual says is compared as it is. */
  private static final Pattern LEFT_ALONE =
      Pattern.compile(
          "(?is)file:.*|(?!(https?|wss?|ftp):|[a-z0-9+.-]+://).*|.*[\\t\\n\\r\\ud800-\\udfff].*");

  private final List<String> failures = new ArrayList<>();

  private UrlConformance() {}

  /** Takes WHATWG's urltestdata.json, and perhaps crawler-commons' weirdToNormalizedUrls.csv. */
  public static void main(String[] files) throws IOException {
    UrlConformance check = new UrlConformance();
    check.expect("fingerprints of v1", UrlFingerprints.ofV1(UrlRules.v1()), UrlFingerprints.V1);
    check.expect("fingerprints of v2", UrlFingerprints.ofV2(UrlRules.v2()), UrlFingerprints.V2);
    check.whatwg(Path.of(files[0]));
    if (files.length > 1) {
      check.crawlerCommons(Path.of(files[1]));
    }
    check.failures.forEach(System.err::println);
    System.exit(check.failures.isEmpty() ? 0 : 1);
  }

  private void whatwg(Path file) throws IOException {
    int parsed = 0;
    int invalid = 0;
    int leftAlone = 0;
    for (JsonNode test : new ObjectMapper().readTree(file.toFile())) {
      if (!test.isObject()) {
        continue;
      }
      String input = test.get("input").asText();
      boolean hasBase = test.hasNonNull("base") && !test.get("base").asText().equals("about:blank");
      if (!hasBase || ABSOLUTE.matcher(input).lookingAt()) {
        if (test.has("failure")) {
          invalid++;
          // A host in ASCII is only put in lower case, even if its Punycode is invalid.
          if (!input.toLowerCase(Locale.ROOT).contains("xn--")) {
            expect(input, UrlRules.v2().normalize(input + "#x"), input + "#x");
          }
        } else if (LEFT_ALONE.matcher(input.trim()).matches()) {
          leftAlone++;
          expect(input, STANDARDS_ONLY.normalize(input), input);
        } else {
          parsed++;
          expectSame(input, test.get("href").asText());
        }
      }
      // The result of a relative link is a case too.
      if (test.has("href") && !LEFT_ALONE.matcher(test.get("href").asText()).matches()) {
        expectSame(test.get("href").asText(), test.get("href").asText());
      }
    }
    expect("enough cases in " + file, parsed > 100 && invalid > 100, true);
    System.out.printf(
        "urls: WHATWG's cases: %s parsed, %s invalid, %s left alone%n", parsed, invalid, leftAlone);
  }

  /** The normal form is the standard's, but for the spelling of escapes. */
  private void expectSame(String input, String href) {
    String normal = STANDARDS_ONLY.normalize(input);
    expect(input, normal, STANDARDS_ONLY.normalize(href));
    expect(input, respelled(normal), respelled(href));
  }

  /** Older editions of the standard do not escape a caret in a path. */
  private static String respelled(String url) {
    return Pattern.compile("%\\p{XDigit}{2}")
        .matcher(url)
        .replaceAll(
            escape -> {
              String decoded =
                  Character.toString(Integer.parseInt(escape.group().substring(1), 16));
              return Matcher.quoteReplacement(
                  decoded.matches("[\\w.~^-]") ? decoded : escape.group().toUpperCase(Locale.ROOT));
            });
  }

  private void crawlerCommons(Path file) throws IOException {
    List<String[]> pairs =
        Files.readAllLines(file).stream()
            .filter(line -> !line.isBlank() && !line.startsWith("#"))
            .map(line -> line.replaceAll("^\"(.*)\"\"\",", "$1\",").split(",", 2))
            .toList();
    pairs.forEach(pair -> expect(pair[0], UrlRules.v1().normalize(pair[0]), pair[1].strip()));
    expect("enough cases in " + file, pairs.size() > 100, true);
    System.out.printf("urls: crawler-commons' cases: %s%n", pairs.size());
  }

  private void expect(String what, Object actual, Object expected) {
    if (!Objects.equals(actual, expected)) {
      failures.add("urls: %s: expected %s, but got %s".formatted(what, expected, actual));
    }
  }
}
