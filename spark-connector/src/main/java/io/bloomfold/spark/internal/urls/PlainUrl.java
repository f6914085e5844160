package io.bloomfold.spark.internal.urls;

import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Recognizes, in one pass over its bytes, the common URL that is already normal: http or https, a
 * lower-case host with no port, and a path with no escapes, dot segments, query or fragment.
 */
final class PlainUrl {
  private static final UTF8String HTTP = UTF8String.fromString("http://");
  private static final UTF8String HTTPS = UTF8String.fromString("https://");

  private static final boolean[] IN_HOST = table("[a-z0-9.-]");
  private static final boolean[] IN_PATH = table("[A-Za-z0-9/._~,=+:;&!-]");

  private PlainUrl() {}

  static boolean matches(UTF8String url) {
    int host =
        url.startsWith(HTTPS) ? HTTPS.numBytes() : url.startsWith(HTTP) ? HTTP.numBytes() : -1;
    if (host < 0) {
      return false;
    }
    int end = url.numBytes();
    int at = host;
    while (at < end && IN_HOST[byteAt(url, at)]) {
      at++;
    }
    if (at == host || at == end || byteAt(url, at) != '/' || byteAt(url, at - 1) == '.') {
      return false;
    }
    for (int before = byteAt(url, at++); at < end; at++) {
      int next = byteAt(url, at);
      if (!IN_PATH[next] || (before == '/' && (next == '/' || next == '.'))) {
        return false;
      }
      before = next;
    }
    return true;
  }

  private static int byteAt(UTF8String url, int index) {
    return Platform.getByte(url.getBaseObject(), url.getBaseOffset() + index) & 0xff;
  }

  private static boolean[] table(String characters) {
    boolean[] table = new boolean[256];
    for (char c = 0; c < 128; c++) {
      table[c] = String.valueOf(c).matches(characters);
    }
    return table;
  }
}
