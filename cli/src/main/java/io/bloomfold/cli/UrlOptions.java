package io.bloomfold.cli;

import io.bloomfold.spark.internal.urls.UrlNormalizer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say when two URLs are the same. */
final class UrlOptions {
  @Option(
      names = "--normalize",
      description = "Compare URLs by their normal form. Rows stay as they came.")
  private boolean normalize;

  @Option(
      names = "--strip-tracking",
      description = "Normalize, and ignore utm_source, gclid and the like.")
  private boolean stripTracking;

  @Option(names = "--keep-fragments", description = "Normalize, but do not ignore what follows #.")
  private boolean keepFragments;

  /** Returns the rules, or null to compare keys as they are. */
  @Nullable UrlNormalizer rules() {
    return normalize || stripTracking || keepFragments
        ? new UrlNormalizer(stripTracking, keepFragments)
        : null;
  }
}
