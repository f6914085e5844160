package io.bloomfold;

import io.bloomfold.internal.urls.NormalForm;
import io.bloomfold.internal.urls.RuleSet;
import java.util.Optional;

/**
 * Applies the URL rules without Spark, so that a service can probe a filter of normal forms. Rules
 * of one name give the same results here, on Spark, in SQL and in the commands, and in every
 * release. Threads may share an instance.
 */
public final class UrlNormalizer {
  private final RuleSet rules;

  private UrlNormalizer(RuleSet rules) {
    this.rules = rules;
  }

  /**
   * Returns the rules of a name: {@code v1} or {@code v2}, and then any of {@code +strip-tracking},
   * {@code +keep-fragments}, {@code +keep-query-order} and {@code +keep-doubled-slashes}.
   *
   * @throws IllegalArgumentException for another name
   */
  public static UrlNormalizer named(String name) {
    return new UrlNormalizer(RuleSet.parse(name));
  }

  /** Returns a URL's normal form. Text that cannot be parsed stays as it is. */
  public String normalize(String url) {
    return tryNormalize(url).orElse(url);
  }

  /** Returns a URL's normal form, or nothing for text that cannot be parsed. */
  public Optional<String> tryNormalize(String url) {
    return Optional.ofNullable(NormalForm.of(url, rules));
  }
}
