package io.bloomfold.sparktest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomfold.spark.UrlRules;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * Checksums of many normal forms. States hold keys in these forms, so no number here may ever
 * change. {@code ci/urls} also checks them in the packaged jars, which hold only a part of ICU.
 */
final class UrlFingerprints {
  private static final List<String> STARTS =
      List.of("http://", "https://", "http://a.example/", "https://a-1.b/", "HTTP://A.b/?", "");
  private static final List<String> OTHER_STARTS =
      List.of("hdfs://", "ftp:", "ws://[", "http://[1:");
  private static final List<String> PIECES =
      List.of(
          ("a|a|a|a|Z|1|0|0x|/|/|/|.|..|-|_|~|,|=|+|:|::|;|&|&|!|%|%2e|%41|%2f|%c3%9f|%34|?|#|@|é|É|ß"
                  + "|\\|[|]|]/| |'|^|`|{|\"|xn--|:80|gclid=|1.2.3.4")
              .split("\\|", -1));

  /** What release ac830a9 gives. */
  static final List<Long> V1 = List.of(2493280750L, 3512665858L);

  static final List<Long> V2 = List.of(754191042L, 735611423L, 1553142639L);

  private UrlFingerprints() {}

  /** Returns the same odd texts in every JVM, since {@link Random}'s sequence is specified. */
  static Stream<String> texts(boolean anyScheme) {
    List<String> starts =
        anyScheme ? Stream.concat(STARTS.stream(), OTHER_STARTS.stream()).toList() : STARTS;
    Random random = new Random(6);
    return Stream.generate(
            () -> {
              StringBuilder text = new StringBuilder(starts.get(random.nextInt(starts.size())));
              for (int left = random.nextInt(9); left > 0; left--) {
                text.append(PIECES.get(random.nextInt(PIECES.size())));
              }
              return text.toString();
            })
        .limit(30_000);
  }

  /** Leaves out schemes such as hdfs, for which v1 depends on the JVM's URL handlers. */
  static List<Long> ofV1(UrlRules v1) {
    return List.of(
        of(v1, texts(false)), of(v1.keepingFragments().strippingTracking(), texts(false)));
  }

  static List<Long> ofV2(UrlRules v2) {
    UrlRules switched =
        v2.keepingFragments().strippingTracking().keepingQueryOrder().keepingDoubledSlashes();
    return List.of(of(v2, texts(true)), of(switched, texts(true)), of(v2, everyCharacterInAHost()));
  }

  /** Puts each alone, before a joiner, and in a label that is written from right to left. */
  private static Stream<String> everyCharacterInAHost() {
    return IntStream.concat(IntStream.range(0, 0x40000), IntStream.range(0xe0000, 0xe0200))
        .mapToObj(Character::toString)
        .flatMap(c -> Stream.of(c, c + "\u200c\u0628", "\u05d0" + c))
        .map(label -> "HTTP://" + label + ".example");
  }

  private static long of(UrlRules rules, Stream<String> texts) {
    CRC32C checksum = new CRC32C();
    texts.forEach(text -> checksum.update((rules.normalize(text) + "\n").getBytes(UTF_8)));
    return checksum.getValue();
  }
}
