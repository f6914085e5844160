package io.bloomfold.spark;

import io.bloomfold.internal.urls.NormalForm;
import io.bloomfold.internal.urls.RuleSet;
import io.bloomfold.spark.internal.urls.NormalizeUrl;
import java.io.Serializable;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.jspecify.annotations.Nullable;

/**
 * Gives URLs that name one page the same spelling. Text that cannot be parsed stays as it is.
 * Normalizing twice changes nothing, and a version of the rules gives the same results in every
 * release. An immutable value. Without Spark, use {@link io.bloomfold.UrlNormalizer}.
 *
 * @serial exclude
 */
@SuppressWarnings("InvalidBlockTag") // Javadoc allows the tag here, and fails without it.
public final class UrlRules implements Serializable {
  private static final long serialVersionUID = 1;

  private final RuleSet normalizer;

  private UrlRules(RuleSet normalizer) {
    this.normalizer = normalizer;
  }

  /** Returns {@link #v2()}. */
  public static UrlRules standard() {
    return v2();
  }

  /**
   * Returns the rules that merge two URLs only where RFC 3986 or the WHATWG URL standard makes them
   * equivalent, or where they differ in the fragment, the query's order or doubled slashes. Each of
   * those three can be kept.
   */
  public static UrlRules v2() {
    return named("v2");
  }

  /**
   * Returns the rules of crawler-commons 1.6, which merge some different pages. Use them to match
   * keys that were stored in their form.
   */
  public static UrlRules v1() {
    return named("v1");
  }

  /** Also drops tracking parameters, such as {@code utm_source} and {@code gclid}. */
  public UrlRules strippingTracking() {
    return with("strip-tracking");
  }

  /** Keeps what follows {@code #}. */
  public UrlRules keepingFragments() {
    return with("keep-fragments");
  }

  /**
   * Does not sort the query's parameters.
   *
   * @throws IllegalArgumentException if these rules are v1
   */
  public UrlRules keepingQueryOrder() {
    return with("keep-query-order");
  }

  /**
   * Keeps {@code /a//b} apart from {@code /a/b}.
   *
   * @throws IllegalArgumentException if these rules are v1
   */
  public UrlRules keepingDoubledSlashes() {
    return with("keep-doubled-slashes");
  }

  /** Returns a URL's normal form. */
  public String normalize(String url) {
    return tryNormalize(url).orElse(url);
  }

  /** Returns the normal form of a string column, which is null where that is. */
  public Column normalize(Column url) {
    return NormalizeUrl.of(url, normalizer, null);
  }

  /** Returns a URL's normal form, or nothing for text that cannot be parsed. */
  public Optional<String> tryNormalize(String url) {
    return Optional.ofNullable(NormalForm.of(url, normalizer));
  }

  /**
   * Returns the name under which a state, SQL and {@code UrlNormalizer} know these rules, such as
   * {@code v2+strip-tracking}.
   */
  public String name() {
    return normalizer.id();
  }

  RuleSet normalizer() {
    return normalizer;
  }

  /** Returns the rules with a {@link #name()}. */
  static UrlRules named(String name) {
    return new UrlRules(RuleSet.parse(name));
  }

  private UrlRules with(String added) {
    return named(name() + "+" + added);
  }

  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof UrlRules other && normalizer.equals(other.normalizer);
  }

  @Override
  public int hashCode() {
    return normalizer.hashCode();
  }

  @Override
  public String toString() {
    return "UrlRules[" + normalizer.id() + "]";
  }
}
