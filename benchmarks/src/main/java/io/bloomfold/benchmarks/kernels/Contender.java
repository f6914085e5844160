package io.bloomfold.benchmarks.kernels;

import java.lang.management.ManagementFactory;
import java.util.stream.Stream;

/** The filters that can be compared. */
public enum Contender {
  BLOOMFOLD("Bloomfold"),
  BLOOMFOLD_BATCH("Bloomfold, batches"),
  BLOOMFOLD_SCALAR("Bloomfold, scalar kernel"),
  BLOOMFOLD_PLAIN_JVM("Bloomfold, without `--add-opens`"),
  FASTFILTER("fastfilter `BlockedBloom`"),
  PARQUET("Parquet split block"),
  DATASKETCHES("DataSketches"),
  SPARK("Spark sketch"),
  GUAVA("Guava");

  final String title;

  Contender(String title) {
    this.title = title;
  }

  Subject create(Keys.Form form, int keys, double fpp) {
    return switch (this) {
      case BLOOMFOLD, BLOOMFOLD_SCALAR, BLOOMFOLD_PLAIN_JVM -> new BloomfoldSubject(keys, fpp);
      case BLOOMFOLD_BATCH -> new BatchSubject(keys, fpp);
      case FASTFILTER -> new FastFilterSubject(keys);
      case PARQUET -> new ParquetSubject(keys, fpp);
      case DATASKETCHES -> new DataSketchesSubject(keys, fpp);
      case SPARK -> new SparkSubject(keys, fpp);
      case GUAVA -> new GuavaSubject(form, keys, fpp);
    };
  }

  /** Returns the flags of this contender's JVM: those of the parent, as in Spark, or fewer. */
  String[] jvmFlags() {
    return Stream.concat(
            ManagementFactory.getRuntimeMXBean().getInputArguments().stream(),
            Stream.of("-Xms1g", "-XX:+AlwaysPreTouch"))
        .filter(flag -> this != BLOOMFOLD_PLAIN_JVM || !flag.startsWith("--add-opens"))
        .filter(flag -> this != BLOOMFOLD_SCALAR || !flag.contains("jdk.incubator.vector"))
        .toArray(String[]::new);
  }
}
