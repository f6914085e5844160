package io.bloomfold.internal.urls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Applies a version of the rules. A URL that is plainly normal is neither decoded nor parsed. */
public final class NormalForm {
  private NormalForm() {}

  /** Returns the normal form, or null for text that is not a URL. */
  public static @Nullable String of(String url, RuleSet rules) {
    return isPlain(url::charAt, url.length(), rules) ? url : rewrite(url, rules);
  }

  /** Returns the normal form, or null for bytes that are not a URL in UTF-8. */
  public static byte @Nullable [] of(byte[] url, int start, int length, RuleSet rules) {
    if (isPlain(index -> url[start + index] & 0xff, length, rules)) {
      return Arrays.copyOfRange(url, start, start + length);
    }
    String text = new String(url, start, length, UTF_8);
    // Invalid bytes were replaced, which could make two URLs one.
    boolean valid =
        text.indexOf('\uFFFD') < 0
            || ByteBuffer.wrap(url, start, length).equals(UTF_8.encode(text));
    String normal = valid ? rewrite(text, rules) : null;
    return normal == null ? null : normal.getBytes(UTF_8);
  }

  /** Returns true only for a normal URL, whose characters or bytes it takes by their index. */
  public static boolean isPlain(IntUnaryOperator url, int length, RuleSet rules) {
    return PlainUrl.matches(rules.version(), url, length);
  }

  private static @Nullable String rewrite(String url, RuleSet rules) {
    return rules.version() == RuleSet.Version.V1
        ? RulesV1.normalize(url, rules)
        : RulesV2.normalize(url, rules);
  }
}
