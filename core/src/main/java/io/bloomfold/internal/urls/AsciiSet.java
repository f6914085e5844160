package io.bloomfold.internal.urls;

/** A set of ASCII characters. Unlike the JDK's classes of characters, it is the same in any JVM. */
final class AsciiSet {
  private final boolean[] members = new boolean[128];

  private AsciiSet() {}

  /** Returns the characters that a regular expression matches. */
  static AsciiSet matching(String characters) {
    AsciiSet set = new AsciiSet();
    for (char c = 0; c < set.members.length; c++) {
      set.members[c] = String.valueOf(c).matches(characters);
    }
    return set;
  }

  boolean has(int character) {
    return character < members.length && members[character];
  }

  /** Returns the index of the first character from an index on that is not in this set. */
  int skip(String text, int from) {
    int at = from;
    while (at < text.length() && has(text.charAt(at))) {
      at++;
    }
    return at;
  }

  boolean hasAll(String text) {
    return skip(text, 0) == text.length();
  }
}
