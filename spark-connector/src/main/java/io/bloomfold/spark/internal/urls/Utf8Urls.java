package io.bloomfold.spark.internal.urls;

import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Applies the rules to Spark's strings, and does not decode one that is plainly normal. */
public final class Utf8Urls {
  private Utf8Urls() {}

  /** Returns the normal form, or null for bytes that are not a URL in UTF-8. */
  public static @Nullable UTF8String normalize(UTF8String url, UrlNormalizer rules) {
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
    return UTF8String.fromString(rules.rewrite(text));
  }
}
