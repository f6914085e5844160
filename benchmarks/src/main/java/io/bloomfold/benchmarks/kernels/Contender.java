package io.bloomfold.benchmarks.kernels;

/** The filters that can be compared. */
public enum Contender {
  BLOOMFOLD("Bloomfold"),
  BLOOMFOLD_BATCH("Bloomfold, batches"),
  BLOOMFOLD_SCALAR("Bloomfold, scalar kernel"),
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
      case BLOOMFOLD, BLOOMFOLD_SCALAR -> new BloomfoldSubject(keys, fpp);
      case BLOOMFOLD_BATCH -> new BatchSubject(keys, fpp);
      case FASTFILTER -> new FastFilterSubject(keys);
      case PARQUET -> new ParquetSubject(keys, fpp);
      case DATASKETCHES -> new DataSketchesSubject(keys, fpp);
      case SPARK -> new SparkSubject(keys, fpp);
      case GUAVA -> new GuavaSubject(form, keys, fpp);
    };
  }

  String kernelFlag() {
    return "-Dbloomfold.kernel=" + (this == BLOOMFOLD_SCALAR ? "scalar" : "auto");
  }
}
