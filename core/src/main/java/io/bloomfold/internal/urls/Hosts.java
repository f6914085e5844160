package io.bloomfold.internal.urls;

import com.ibm.icu.text.IDNA;
import com.ibm.icu.util.ICUInputTooLongException;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The normal form of a host, as the WHATWG standard's host parser gives it. */
final class Hosts {
  private static final AsciiSet ASCII = AsciiSet.matching("(?s).");
  private static final AsciiSet IN_DOMAIN = AsciiSet.matching("[!-~&&[^#/:<>?@\\[\\\\\\]^|%]]");
  private static final AsciiSet NEVER_IN_HOST = AsciiSet.matching("[\\x00 #/:<>?@\\[\\\\\\]^|]");

  private Hosts() {}

  /**
   * Returns the normal form, or null for text that is not a host.
   *
   * @param special whether the scheme is one whose hosts are known to be domains or addresses
   */
  static @Nullable String normalize(String host, boolean special) {
    if (host.startsWith("[")) {
      return host.endsWith("]") ? IpAddresses.v6(host.substring(1, host.length() - 1)) : null;
    } else if (!special) {
      return host.chars().anyMatch(NEVER_IN_HOST::has) ? null : UrlPart.OPAQUE_HOST.normalize(host);
    }
    String decoded = UrlPart.decode(host);
    String domain =
        ASCII.hasAll(decoded) ? decoded.toLowerCase(Locale.ROOT) : Unicode.toAscii(decoded);
    if (domain == null || domain.isEmpty() || !IN_DOMAIN.hasAll(domain)) {
      return null;
    }
    return IpAddresses.endsInNumber(domain) ? IpAddresses.v4(domain) : domain;
  }

  /** UTS 46 with the standard's options. Its tables are loaded when a host first needs them. */
  private static final class Unicode {
    /** Far more than DNS allows. Ordering combining marks takes quadratic time. */
    private static final int MOST_CHARACTERS = 1000;

    private static final IDNA UTS_46 =
        IDNA.getUTS46Instance(
            IDNA.NONTRANSITIONAL_TO_ASCII | IDNA.CHECK_BIDI | IDNA.CHECK_CONTEXTJ);

    private static final Set<IDNA.Error> ALLOWED =
        EnumSet.of(
            IDNA.Error.EMPTY_LABEL,
            IDNA.Error.LABEL_TOO_LONG,
            IDNA.Error.DOMAIN_NAME_TOO_LONG,
            IDNA.Error.LEADING_HYPHEN,
            IDNA.Error.TRAILING_HYPHEN,
            IDNA.Error.HYPHEN_3_4);

    static @Nullable String toAscii(String domain) {
      if (domain.length() > MOST_CHARACTERS) {
        return null;
      }
      IDNA.Info info = new IDNA.Info();
      try {
        StringBuilder ascii = UTS_46.nameToASCII(domain, new StringBuilder(), info);
        return ALLOWED.containsAll(info.getErrors()) ? ascii.toString() : null;
      } catch (ICUInputTooLongException expanded) {
        return null;
      }
    }
  }
}
