package io.bloomfold.internal.urls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.HexFormat;

/** The parts of a URL that may hold escapes, each with what the WHATWG standard escapes in it. */
enum UrlPart {
  USER_INFO("\"#<>?`{}/:;=@\\[\\\\\\]^|"),
  OPAQUE_HOST(""),
  SEGMENT("\"#<>?^`{}"),
  PARAMETER("\"#<>"),
  /** A parameter under a scheme that the standard calls special, such as http. */
  SPECIAL_PARAMETER("\"#<>'"),
  FRAGMENT("\"<>`");

  private static final AsciiSet UNRESERVED = AsciiSet.matching("[A-Za-z0-9._~-]");
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  @SuppressWarnings("ImmutableEnumChecker") // Nothing changes a set once it is made.
  private final AsciiSet verbatim;

  UrlPart(String escaped) {
    this.verbatim = AsciiSet.matching("[!-~&&[^%" + escaped + "]]");
  }

  /**
   * Escapes what must be, and spells each escape as RFC 3986 prefers. Text with a stray percent
   * sign keeps its escapes, since decoding could make a new one: {@code %%34%31} is not {@code
   * %41}.
   */
  String normalize(String text) {
    if (verbatim.hasAll(text)) {
      return text;
    }
    byte[] bytes = text.getBytes(UTF_8);
    boolean wellFormed = true;
    for (int at = 0; at < bytes.length; at++) {
      wellFormed &= bytes[at] != '%' || escapeAt(bytes, at) >= 0;
    }
    StringBuilder normal = new StringBuilder(bytes.length + 16);
    for (int at = 0; at < bytes.length; ) {
      int escape = wellFormed ? escapeAt(bytes, at) : -1;
      int next = escape >= 0 ? escape : bytes[at] & 0xff;
      if (escape >= 0 ? UNRESERVED.has(next) : next == '%' || verbatim.has(next)) {
        normal.append((char) next);
      } else {
        normal.append('%').append(HEX.toHighHexDigit(next)).append(HEX.toLowHexDigit(next));
      }
      at += escape >= 0 ? 3 : 1;
    }
    return normal.toString();
  }

  /** Resolves every escape. Bytes that are then not UTF-8 become U+FFFD. */
  static String decode(String text) {
    if (text.indexOf('%') < 0) {
      return text;
    }
    byte[] bytes = text.getBytes(UTF_8);
    ByteArrayOutputStream decoded = new ByteArrayOutputStream(bytes.length);
    for (int at = 0; at < bytes.length; ) {
      int escape = escapeAt(bytes, at);
      decoded.write(escape >= 0 ? escape : bytes[at]);
      at += escape >= 0 ? 3 : 1;
    }
    return decoded.toString(UTF_8);
  }

  /** Returns the byte that an escape stands for, or -1 if none starts there. */
  private static int escapeAt(byte[] bytes, int at) {
    return bytes[at] == '%'
            && at + 2 < bytes.length
            && HexFormat.isHexDigit(bytes[at + 1])
            && HexFormat.isHexDigit(bytes[at + 2])
        ? HexFormat.fromHexDigit(bytes[at + 1]) * 16 + HexFormat.fromHexDigit(bytes[at + 2])
        : -1;
  }
}
