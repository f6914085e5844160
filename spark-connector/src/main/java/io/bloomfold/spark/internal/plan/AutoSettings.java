package io.bloomfold.spark.internal.plan;

import io.bloomfold.spark.internal.build.MemoryLimits;
import org.apache.spark.SparkContext;
import org.apache.spark.internal.config.ConfigBuilder;
import org.apache.spark.network.util.ByteUnit;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.SQLConf$;

/**
 * A session's settings for automatic filters.
 *
 * @param minScanBytes a smaller input is not held back for a filter of its own
 * @param maxFilterBytes the most that the filters of all running queries take together
 */
public record AutoSettings(long minScanBytes, long maxFilterBytes) {
  private static final String AUTO = "spark.bloomfold.auto";
  private static final String MIN_SCAN_BYTES = AUTO + ".minScanBytes";
  private static final String MAX_FILTER_BYTES = AUTO + ".maxFilterBytes";
  private static final String VERSION = "0.2.0";

  /** A scan of less than this for each core ends before waiting for a filter could pay. */
  private static final long MIN_SCAN_BYTES_PER_CORE = 512 << 10;

  /** Makes the settings known to Spark, which then lists them and checks each new value. */
  public static synchronized void register() {
    if (SQLConf$.MODULE$.containsConfigKey(AUTO)) {
      return;
    }
    flag(AUTO, false, "Whether joins and dedups get Bloom filters where that pays.");
    flag(Fallback.ALLOWED, true, "Whether a query goes on without a filter that has failed.");
    size(
        SQLConf.buildConf(MIN_SCAN_BYTES),
        "An input under this size gets no filter, unless that makes its own filter of a larger input more selective. By default, 512 KiB for each core.");
    size(
        SQLConf.buildConf(MAX_FILTER_BYTES),
        "The most that the filters of all running queries take on the driver. By default, twice spark.bloomfold.maxBroadcastBytes.");
    size(
        SQLConf.buildStaticConf(MemoryLimits.MAX_BROADCAST_BYTES),
        "The largest filter to broadcast without being asked to. By default, a sixth of the smallest heap.");
  }

  public static boolean isOn(SparkSession spark) {
    return Boolean.parseBoolean(spark.conf().get(AUTO, "false").trim());
  }

  /** Reads the settings. For a hinted query, no input is too small. */
  public static AutoSettings of(SparkSession spark, boolean hinted) {
    SparkContext context = spark.sparkContext();
    long least = MIN_SCAN_BYTES_PER_CORE * context.defaultParallelism();
    return new AutoSettings(
        hinted ? 0 : bytes(spark, MIN_SCAN_BYTES, least),
        bytes(spark, MAX_FILTER_BYTES, 2 * MemoryLimits.broadcastBytes(context)));
  }

  private static long bytes(SparkSession spark, String name, long otherwise) {
    return JavaUtils.byteStringAsBytes(spark.conf().get(name, Long.toString(otherwise)));
  }

  private static void flag(String name, boolean usual, String meaning) {
    SQLConf.buildConf(name).doc(meaning).version(VERSION).booleanConf().createWithDefault(usual);
  }

  private static void size(ConfigBuilder setting, String meaning) {
    setting
        .doc(meaning)
        .version(VERSION)
        .bytesConf(ByteUnit.BYTE)
        .checkValue(bytes -> (Long) bytes >= 0, "The size must not be negative.")
        .createOptional();
  }
}
