package io.bloomfold.benchmarks.tpc;

import java.util.Locale;
import java.util.Map;

/** The settings that a query is run with. */
enum Mode {
  STOCK,
  FORCED,
  AUTO,
  COMET,
  /** Comet, with automatic filters. */
  BOTH;

  static final String BROADCAST_BYTES = "spark.sql.autoBroadcastJoinThreshold";
  static final String MIN_SCAN_BYTES = "spark.bloomfold.auto.minScanBytes";

  private static final String RUNTIME_FILTER = "spark.sql.optimizer.runtime.bloomFilter.";

  Map<String, String> settings(double scale) {
    // Spark cannot count a file's rows, and gives every filter one size. Here that size keeps
    // Spark's 8 bits a key, and grows from its default to hold a third of TPC-H's orders.
    long keys = Math.max(1_000_000, Math.round(500_000 * scale));
    return switch (this) {
      case STOCK -> Map.of();
      case FORCED ->
          Map.of(
              RUNTIME_FILTER + "applicationSideScanSizeThreshold", "0",
              RUNTIME_FILTER + "creationSideThreshold", "1g",
              RUNTIME_FILTER + "expectedNumItems", "" + keys,
              RUNTIME_FILTER + "maxNumItems", "" + (1L << 30),
              RUNTIME_FILTER + "numBits", "" + 8 * keys,
              RUNTIME_FILTER + "maxNumBits", "" + (1L << 33));
      case AUTO -> Map.of("spark.bloomfold.auto", "true");
      case COMET -> Map.of("spark.comet.enabled", "true");
      case BOTH -> Map.of("spark.comet.enabled", "true", "spark.bloomfold.auto", "true");
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
