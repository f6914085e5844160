package io.bloomfold.spark.internal.urls;

import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Applies a version of the rules. A URL that is plainly normal is neither decoded nor parsed. */
public final class NormalForm {
  private NormalForm() {}

  /** Returns the normal form, or null for text that is not a URL. */
  public static @Nullable String of(String url, UrlNormalizer rules) {
    return PlainUrl.matches(rules.version(), url::charAt, url.length()) ? url : rewrite(url, rules);
  }

  /** Returns the normal form, or null for bytes that are not a URL in UTF-8. */
  public static @Nullable UTF8String of(UTF8String url, UrlNormalizer rules) {
    Object base = url.getBaseObject();
    long offset = url.getBaseOffset();
    if (PlainUrl.matches(
        rules.version(), index -> Platform.getByte(base, offset + index) & 0xff, url.numBytes())) {
      return url;
    }
    String text = url.toString();
    // Invalid bytes were replaced, which could make two URLs one.
    if (text.indexOf('\uFFFD') >= 0 && !UTF8String.fromString(text).equals(url)) {
      return null;
    }
    return UTF8String.fromString(rewrite(text, rules));
  }

  private static @Nullable String rewrite(String url, UrlNormalizer rules) {
    return rules.version() == UrlNormalizer.Version.V1
        ? RulesV1.normalize(url, rules)
        : RulesV2.normalize(url, rules);
  }
}
