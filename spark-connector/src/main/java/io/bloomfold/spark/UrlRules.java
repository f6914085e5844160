package io.bloomfold.spark;

import io.bloomfold.spark.internal.urls.NormalizeUrl;
import io.bloomfold.spark.internal.urls.UrlNormalizer;
import java.io.Serializable;
import org.apache.spark.sql.Column;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Gives URLs that name one page the same spelling, by the rules of crawler-commons. Text that
 * cannot be parsed stays as it is. Normalizing twice changes nothing, and every release gives the
 * same results. An immutable value.
 */
public final class UrlRules implements Serializable {
  private static final long serialVersionUID = 1;

  private final UrlNormalizer normalizer;

  private UrlRules(UrlNormalizer normalizer) {
    this.normalizer = normalizer;
  }

  /**
   * Returns the rules that lower the host's case, resolve escapes and dot segments, sort the query
   * by name, and drop a default port, user info and the fragment.
   */
  public static UrlRules standard() {
    return new UrlRules(new UrlNormalizer(false, false));
  }

  /** Also drops tracking parameters, such as {@code utm_source} and {@code gclid}. */
  public UrlRules strippingTracking() {
    return new UrlRules(new UrlNormalizer(true, normalizer.keepFragments()));
  }

  /** Keeps what follows {@code #}. */
  public UrlRules keepingFragments() {
    return new UrlRules(new UrlNormalizer(normalizer.stripTracking(), true));
  }

  /** Returns a URL's normal form. */
  public String normalize(String url) {
    UTF8String normal = normalizer.normalize(UTF8String.fromString(url));
    return normal == null ? url : normal.toString();
  }

  /** Returns the normal form of a string column, which is null where that is. */
  public Column normalize(Column url) {
    return NormalizeUrl.of(url, normalizer, null);
  }

  UrlNormalizer normalizer() {
    return normalizer;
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
