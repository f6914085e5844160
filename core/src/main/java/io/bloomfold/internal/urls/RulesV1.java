package io.bloomfold.internal.urls;

import static java.nio.charset.StandardCharsets.UTF_8;

import crawlercommons.filters.basic.BasicURLNormalizer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The rules of crawler-commons 1.6, with some guards. They merge some different pages, but states
 * hold keys in this form, so no result may change.
 */
final class RulesV1 {
  private static final BasicURLNormalizer PLAIN = new BasicURLNormalizer();
  private static final BasicURLNormalizer STRIPPING =
      BasicURLNormalizer.newBuilder().queryParamsToRemove(RuleSet.TRACKING).build();

  /** The library would put "http://" before a relative link or a mail address, and drop a part. */
  private static final Pattern NOT_ABSOLUTE = Pattern.compile("[/.?]|(?!mailto:)[^/]*@");

  /** The library's IDNA 2003 gives a host with one of these the name of another. */
  private static final Pattern DEVIANT_HOST =
      Pattern.compile("(?:\\w+://)?[^/?]*[\u00df\u03c2\u200c\u200d]");

  /** A result that the library still changes after this many passes counts as unparsable. */
  private static final int MOST_PASSES = 4;

  private RulesV1() {}

  static @Nullable String normalize(String text, RuleSet rules) {
    // These rules read a lone surrogate as UTF-8 writes it, which is as a question mark.
    String trimmed = new String(text.getBytes(UTF_8), UTF_8).trim();
    int mark = trimmed.indexOf('#');
    String url = mark < 0 ? trimmed : trimmed.substring(0, mark);
    String fragment =
        rules.keepFragments() && mark >= 0 && mark < trimmed.length() - 1
            ? trimmed.substring(mark)
            : "";
    if (url.isEmpty()
        || NOT_ABSOLUTE.matcher(url).lookingAt()
        || DEVIANT_HOST.matcher(url).lookingAt()) {
      return null;
    }
    for (int pass = 0; pass < MOST_PASSES; pass++) {
      String next = onePass(url, rules.stripTracking() ? STRIPPING : PLAIN);
      if (next == null || next.equals(url)) {
        return next == null ? null : next + fragment;
      }
      url = next;
    }
    return null;
  }

  private static @Nullable String onePass(String url, BasicURLNormalizer library) {
    try {
      int query = url.indexOf('?');
      if (query < 0 || url.lastIndexOf('%', query) < 0) {
        return library.filter(url);
      }
      // Where decoding shortens the path, the library cuts the query at the old offset. A path that
      // is already normal cannot shrink. Escaping keeps its last spaces from being trimmed.
      String path = url.substring(0, query).replace(" ", "%20");
      String normal = library.filter(path);
      return normal == null ? null : library.filter(normal + url.substring(query));
    } catch (RuntimeException unparsable) {
      return null;
    }
  }
}
