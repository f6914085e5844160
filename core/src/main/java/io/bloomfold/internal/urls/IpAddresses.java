package io.bloomfold.internal.urls;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The normal form of an IP address in a URL. Each method gives null for text that is not one. */
final class IpAddresses {
  private static final AsciiSet DIGITS = AsciiSet.matching("[0-9]");
  private static final AsciiSet HEX_DIGITS = AsciiSet.matching("[0-9A-Fa-f]");
  private static final long TOO_LARGE = 1L << 32;
  private static final int GROUPS = 8;

  /** Within an IPv6 address, an IPv4 one has only its normal spelling. */
  private static final Pattern DOTTED =
      Pattern.compile(
          String.join("\\.", Collections.nCopies(4, "(25[0-5]|(2[0-4]|1[0-9]|[1-9]?)[0-9])")));

  private IpAddresses() {}

  /** Returns whether a domain in lower case must be read as an IPv4 address. */
  static boolean endsInNumber(String domain) {
    String name = withoutLastDot(domain);
    String last = name.substring(name.lastIndexOf('.') + 1);
    return !last.isEmpty() && (DIGITS.hasAll(last) || number(last) >= 0);
  }

  /** Reads up to four numbers, of which the last fills the bytes that are left. */
  static @Nullable String v4(String domain) {
    String[] parts = withoutLastDot(domain).split("\\.", -1);
    if (parts.length > 4) {
      return null;
    }
    long address = 0;
    for (int i = 0; i < parts.length; i++) {
      int bits = i < parts.length - 1 ? 8 : 32 - 8 * i;
      long number = number(parts[i]);
      if (number < 0 || number >= 1L << bits) {
        return null;
      }
      address = (address << bits) | number;
    }
    return "%s.%s.%s.%s"
        .formatted(address >> 24, (address >> 16) & 0xff, (address >> 8) & 0xff, address & 0xff);
  }

  /** Takes the text between the brackets, and returns the address with them. */
  static @Nullable String v6(String text) {
    int tail = text.lastIndexOf(':') + 1;
    String hex = text;
    if (DOTTED.matcher(text.substring(tail)).matches()) {
      String[] bytes = text.substring(tail).split("\\.", -1);
      hex = text.substring(0, tail) + group(bytes[0], bytes[1]) + ":" + group(bytes[2], bytes[3]);
    }
    int gap = hex.indexOf("::");
    List<Integer> groups = groups(gap < 0 ? hex : hex.substring(0, gap));
    List<Integer> after = groups(gap < 0 ? "" : hex.substring(gap + 2));
    if (groups == null || after == null) {
      return null;
    }
    int missing = GROUPS - groups.size() - after.size();
    if (gap < 0 ? missing != 0 : missing < 1) {
      return null;
    }
    groups.addAll(Collections.nCopies(missing, 0));
    groups.addAll(after);
    // The first of the longest runs of two or more zeros is left out.
    for (int zeros = GROUPS; zeros > 1; zeros--) {
      int at = Collections.indexOfSubList(groups, Collections.nCopies(zeros, 0));
      if (at >= 0) {
        return "["
            + join(groups.subList(0, at))
            + "::"
            + join(groups.subList(at + zeros, GROUPS))
            + "]";
      }
    }
    return "[" + join(groups) + "]";
  }

  private static String withoutLastDot(String domain) {
    return domain.endsWith(".") ? domain.substring(0, domain.length() - 1) : domain;
  }

  /** Reads a decimal, octal or hexadecimal number as C writes it, or returns -1. */
  private static long number(String text) {
    int radix = text.startsWith("0x") ? 16 : text.startsWith("0") ? 8 : 10;
    long number = text.isEmpty() ? -1 : 0;
    for (int at = radix == 16 ? 2 : 0; at < text.length(); at++) {
      char digit = text.charAt(at);
      if (!HEX_DIGITS.has(digit) || HexFormat.fromHexDigit(digit) >= radix) {
        return -1;
      }
      number = Math.min(TOO_LARGE, number * radix + HexFormat.fromHexDigit(digit));
    }
    return number;
  }

  private static String group(String high, String low) {
    return Integer.toHexString(Integer.parseInt(high) * 256 + Integer.parseInt(low));
  }

  private static @Nullable List<Integer> groups(String text) {
    List<Integer> groups = new ArrayList<>();
    for (String group : text.isEmpty() ? new String[0] : text.split(":", -1)) {
      if (group.isEmpty() || group.length() > 4 || !HEX_DIGITS.hasAll(group)) {
        return null;
      }
      groups.add(HexFormat.fromHexDigits(group));
    }
    return groups;
  }

  private static String join(List<Integer> groups) {
    return groups.stream().map(Integer::toHexString).collect(Collectors.joining(":"));
  }
}
