package io.bloomfold.spark.internal.urls;

import crawlercommons.filters.basic.BasicURLNormalizer;
import java.io.Serializable;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The rules of crawler-commons 1.6, guarded where they would merge different pages. Dedup states
 * store keys in this form, so a change of any result needs a new {@link #id()}, beside the old one.
 */
public record UrlNormalizer(boolean stripTracking, boolean keepFragments) implements Serializable {
  private static final List<String> TRACKING =
      List.of(
          ("utm_source utm_medium utm_campaign utm_term utm_content utm_id utm_source_platform"
                  + " utm_creative_format utm_marketing_tactic gclid gclsrc dclid gbraid wbraid fbclid"
                  + " msclkid twclid ttclid yclid igshid mc_cid mc_eid mkt_tok _ga _gl _hsenc _hsmi")
              .split(" ", -1));

  private static final BasicURLNormalizer PLAIN = new BasicURLNormalizer();
  private static final BasicURLNormalizer STRIPPING =
      BasicURLNormalizer.newBuilder().queryParamsToRemove(TRACKING).build();

  /** The library would put "http://" before a relative link or a mail address, and drop a part. */
  private static final Pattern NOT_ABSOLUTE = Pattern.compile("[/.?]|(?!mailto:)[^/]*@");

  /** The library's IDNA 2003 gives a host with one of these the name of another. */
  private static final Pattern DEVIANT_HOST =
      Pattern.compile("(?:\\w+://)?[^/?]*[\u00df\u03c2\u200c\u200d]");

  /** A result that the library still changes after this many passes counts as unparsable. */
  private static final int MOST_PASSES = 4;

  /** Names these rules in a state. */
  public String id() {
    return "v1"
        + (stripTracking ? "+strip-tracking" : "")
        + (keepFragments ? "+keep-fragments" : "");
  }

  /** Returns the normal form, or null for bytes that are not a URL in UTF-8. */
  public @Nullable UTF8String normalize(UTF8String url) {
    if (PlainUrl.matches(url)) {
      return url;
    }
    String text = url.toString();
    // Invalid bytes were replaced, which could make two URLs one.
    if (text.indexOf('\uFFFD') >= 0 && !UTF8String.fromString(text).equals(url)) {
      return null;
    }
    return UTF8String.fromString(byLibrary(text));
  }

  /** Returns what {@link #normalize} does, by the long way. */
  public @Nullable String byLibrary(String text) {
    String trimmed = text.trim();
    int mark = trimmed.indexOf('#');
    String url = mark < 0 ? trimmed : trimmed.substring(0, mark);
    String fragment =
        keepFragments && mark >= 0 && mark < trimmed.length() - 1 ? trimmed.substring(mark) : "";
    if (url.isEmpty()
        || NOT_ABSOLUTE.matcher(url).lookingAt()
        || DEVIANT_HOST.matcher(url).lookingAt()) {
      return null;
    }
    for (int pass = 0; pass < MOST_PASSES; pass++) {
      String next = onePass(url);
      if (next == null || next.equals(url)) {
        return next == null ? null : next + fragment;
      }
      url = next;
    }
    return null;
  }

  private @Nullable String onePass(String url) {
    BasicURLNormalizer library = stripTracking ? STRIPPING : PLAIN;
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
