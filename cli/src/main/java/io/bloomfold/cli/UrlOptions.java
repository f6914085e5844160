package io.bloomfold.cli;

import io.bloomfold.spark.UrlRules;
import io.bloomfold.spark.internal.urls.UrlNormalizer;
import io.bloomfold.spark.internal.urls.UrlNormalizer.Version;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options that say when two URLs are the same. */
final class UrlOptions {
  @Option(
      names = "--normalize",
      description = "Compare URLs by their normal form. Rows stay as they came.")
  private boolean normalize;

  @Option(
      names = "--url-rules",
      paramLabel = "VERSION",
      converter = VersionName.class,
      description = "Normalize by the rules v1 or v2 (default: the state's, or v2).")
  private Version version = Version.STANDARD;

  @Option(
      names = "--strip-tracking",
      description = "Normalize, and ignore utm_source, gclid and the like.")
  private boolean stripTracking;

  @Option(names = "--keep-fragments", description = "Normalize, but do not ignore what follows #.")
  private boolean keepFragments;

  @Option(names = "--keep-query-order", description = "Normalize, but tell ?a&b from ?b&a.")
  private boolean keepQueryOrder;

  @Option(names = "--keep-doubled-slashes", description = "Normalize, but tell /a//b from /a/b.")
  private boolean keepDoubledSlashes;

  /** Returns the rules, or null to compare keys as they are. */
  @Nullable UrlNormalizer rules() {
    boolean switched = stripTracking || keepFragments || keepQueryOrder || keepDoubledSlashes;
    return normalize || switched || version != Version.STANDARD
        ? new UrlNormalizer(
            version, stripTracking, keepFragments, keepQueryOrder, keepDoubledSlashes)
        : null;
  }

  /** Returns the same rules as the public API has them. */
  @Nullable UrlRules urlRules() {
    UrlRules named =
        version == Version.V1
            ? UrlRules.v1()
            : version == Version.V2 ? UrlRules.v2() : UrlRules.standard();
    named = stripTracking ? named.strippingTracking() : named;
    named = keepFragments ? named.keepingFragments() : named;
    named = keepQueryOrder ? named.keepingQueryOrder() : named;
    named = keepDoubledSlashes ? named.keepingDoubledSlashes() : named;
    return rules() == null ? null : named;
  }

  static final class VersionName implements ITypeConverter<Version> {
    @Override
    public Version convert(String name) {
      return switch (name) {
        case "v1" -> Version.V1;
        case "v2" -> Version.V2;
        default -> throw new TypeConversionException("expected v1 or v2, but got " + name);
      };
    }
  }
}
