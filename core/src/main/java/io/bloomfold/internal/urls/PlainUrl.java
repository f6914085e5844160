package io.bloomfold.internal.urls;

import io.bloomfold.internal.urls.RuleSet.Version;
import java.util.function.IntUnaryOperator;

/**
 * Recognizes, in one pass, the common URL that is already normal: http or https, a lower-case host
 * with no port, and a path with no escapes, dot segments, query or fragment.
 */
final class PlainUrl {
  private static final AsciiSet IN_HOST = AsciiSet.matching("[a-z0-9.-]");
  private static final AsciiSet IN_PATH = AsciiSet.matching("[A-Za-z0-9/._~,=+:;&!-]");

  private PlainUrl() {}

  /** Takes the URL's characters, or its bytes in UTF-8, by their index. */
  static boolean matches(Version version, IntUnaryOperator url, int end) {
    int host = startsWith(url, end, "https://") ? 8 : startsWith(url, end, "http://") ? 7 : -1;
    if (host < 0) {
      return false;
    }
    int at = host;
    int lastLabel = host;
    for (; at < end && IN_HOST.has(url.applyAsInt(at)); at++) {
      lastLabel = url.applyAsInt(at) == '.' ? at + 1 : lastLabel;
    }
    if (at == lastLabel || at == end || url.applyAsInt(at) != '/') {
      return false;
    }
    // From v2 on, a host that ends in a number is an IPv4 address, which has many spellings.
    if (version != Version.V1 && url.applyAsInt(lastLabel) <= '9') {
      return false;
    }
    for (int before = url.applyAsInt(at++); at < end; at++) {
      int next = url.applyAsInt(at);
      if (!IN_PATH.has(next) || (before == '/' && (next == '/' || next == '.'))) {
        return false;
      }
      before = next;
    }
    return true;
  }

  private static boolean startsWith(IntUnaryOperator url, int end, String prefix) {
    int at = 0;
    while (at < prefix.length() && at < end && url.applyAsInt(at) == prefix.charAt(at)) {
      at++;
    }
    return at == prefix.length();
  }
}
