package io.bloomfold.internal.urls;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Parses a URL as the WHATWG standard does, spells its escapes as RFC 3986 prefers, and applies the
 * rules that have a switch. States hold keys in this form, so no result may change, and none may
 * depend on the JVM's URL classes, Unicode tables or locale.
 */
final class RulesV2 {
  /** The schemes that the standard calls special, other than file, and their default ports. */
  private static final Map<String, Integer> SPECIAL =
      Map.of("http", 80, "https", 443, "ws", 80, "wss", 443, "ftp", 21);

  private static final AsciiSet LETTERS = AsciiSet.matching("[A-Za-z]");
  private static final AsciiSet DIGITS = AsciiSet.matching("[0-9]");
  private static final AsciiSet IN_SCHEME = AsciiSet.matching("[A-Za-z0-9+.-]");
  private static final AsciiSet SLASHES = AsciiSet.matching("/");
  private static final int LAST_PORT = 65_535;

  private final RuleSet rules;
  private final String scheme;
  private final boolean special;

  /** Elsewhere, as in an object store's keys, a doubled slash or a query's order may matter. */
  private final boolean web;

  private final StringBuilder normal;

  private RulesV2(RuleSet rules, String scheme, int length) {
    this.rules = rules;
    this.scheme = scheme;
    this.special = SPECIAL.containsKey(scheme);
    this.web = scheme.equals("http") || scheme.equals("https");
    this.normal = new StringBuilder(length + 16).append(scheme).append("://");
  }

  static @Nullable String normalize(String text, RuleSet rules) {
    String url = text.trim();
    int colon = IN_SCHEME.skip(url, 0);
    if (!url.startsWith(":", colon) || !LETTERS.has(url.charAt(0)) || !isOneValue(url)) {
      return null;
    }
    String scheme = url.substring(0, colon).toLowerCase(Locale.ROOT);
    // The two standards disagree on the hosts and drive letters of files.
    return scheme.equals("file")
        ? null
        : new RulesV2(rules, scheme, url.length()).parse(url.substring(colon + 1));
  }

  /**
   * The standard would drop a tab or a line break, and so run a row's fields together. It would
   * also give all lone surrogates one spelling.
   */
  private static boolean isOneValue(String url) {
    for (int at = 0; at < url.length(); ) {
      int c = url.codePointAt(at);
      if (c == '\t'
          || c == '\n'
          || c == '\r'
          || (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE)) {
        return false;
      }
      at += Character.charCount(c);
    }
    return true;
  }

  /** Takes what follows the scheme's colon. */
  private @Nullable String parse(String rest) {
    int fragment = indexOrEnd(rest, '#', 0);
    int query = Math.min(indexOrEnd(rest, '?', 0), fragment);
    String location =
        special ? rest.substring(0, query).replace('\\', '/') : rest.substring(0, query);
    // Without the slashes, any text with a colon would pass for a URL.
    if (!special && !location.startsWith("//")) {
      return null;
    }
    int authority = special ? SLASHES.skip(location, 0) : 2;
    int path = indexOrEnd(location, '/', authority);
    if (!addAuthority(location.substring(authority, path))) {
      return null;
    }
    if (path < location.length()) {
      addPath(location.substring(path + 1));
    } else if (special) {
      normal.append('/');
    }
    if (query < fragment) {
      addQuery(rest.substring(query + 1, fragment));
    }
    if (fragment < rest.length() && rules.keepFragments()) {
      normal.append('#').append(UrlPart.FRAGMENT.normalize(rest.substring(fragment + 1)));
    }
    return normal.toString();
  }

  /** Returns whether the authority is valid. */
  private boolean addAuthority(String authority) {
    int start = authority.lastIndexOf('@') + 1;
    int colon = indexOrEnd(authority, ':', Math.max(start, authority.lastIndexOf(']')));
    String host = Hosts.normalize(authority.substring(start, colon), special);
    if (host == null || (host.isEmpty() && !authority.isEmpty())) {
      return false;
    }
    if (start > 0) {
      addUserInfo(authority.substring(0, start - 1));
    }
    normal.append(host);
    return colon + 1 >= authority.length() || addPort(authority.substring(colon + 1));
  }

  private void addUserInfo(String userInfo) {
    int colon = indexOrEnd(userInfo, ':', 0);
    boolean hasPassword = colon + 1 < userInfo.length();
    normal.append(UrlPart.USER_INFO.normalize(userInfo.substring(0, colon)));
    if (hasPassword) {
      normal.append(':').append(UrlPart.USER_INFO.normalize(userInfo.substring(colon + 1)));
    }
    if (colon > 0 || hasPassword) {
      normal.append('@');
    }
  }

  /** Returns whether the port is valid. */
  private boolean addPort(String digits) {
    if (!DIGITS.hasAll(digits)) {
      return false;
    }
    int port = digits.chars().reduce(0, (sum, c) -> Math.min(LAST_PORT + 1, sum * 10 + c - '0'));
    if (port != SPECIAL.getOrDefault(scheme, -1)) {
      normal.append(':').append(port);
    }
    return port <= LAST_PORT;
  }

  /** Takes what follows the path's first slash. */
  private void addPath(String path) {
    String[] given = path.split("/", -1);
    List<String> segments = new ArrayList<>(given.length);
    for (int i = 0; i < given.length; i++) {
      String segment = UrlPart.SEGMENT.normalize(given[i]);
      if (segment.equals("..") && !segments.isEmpty()) {
        segments.remove(segments.size() - 1);
      }
      if (!segment.equals(".") && !segment.equals("..")) {
        segments.add(segment);
      } else if (i == given.length - 1) {
        segments.add("");
      }
    }
    // Empty segments go only now, because ".." counts them: /a//../b is /a/b.
    boolean keepEmpty = !web || rules.keepDoubledSlashes();
    for (int i = 0; i < segments.size(); i++) {
      if (keepEmpty || !segments.get(i).isEmpty() || i == segments.size() - 1) {
        normal.append('/').append(segments.get(i));
      }
    }
  }

  private void addQuery(String query) {
    UrlPart part = special ? UrlPart.SPECIAL_PARAMETER : UrlPart.PARAMETER;
    List<String> parameters = new ArrayList<>();
    for (String given : query.split("&", -1)) {
      String parameter = part.normalize(given);
      if (!(web && rules.stripTracking() && RuleSet.TRACKING.contains(name(parameter)))) {
        parameters.add(parameter);
      }
    }
    if (web && !rules.keepQueryOrder()) {
      // The sort is stable, so the values of one name keep their order.
      parameters.sort(Comparator.comparing(RulesV2::name));
    }
    if (!parameters.isEmpty()) {
      normal.append('?').append(String.join("&", parameters));
    }
  }

  private static String name(String parameter) {
    return parameter.substring(0, indexOrEnd(parameter, '=', 0));
  }

  private static int indexOrEnd(String text, char wanted, int from) {
    int index = text.indexOf(wanted, from);
    return index < 0 ? text.length() : index;
  }
}
