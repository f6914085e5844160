package io.bloomfold.benchmarks.spark;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Ends a job in an aggregate that reads every byte of every row, so that nothing is optimized away.
 */
final class Digests {
  private Digests() {}

  static Row ofJoin(Dataset<Row> joined) {
    return joined.selectExpr("count(*)", "bit_xor(xxhash64(key, payload, value))").first();
  }

  static Row ofFetches(Dataset<Row> fetches) {
    return fetches.selectExpr("count(*)", "bit_xor(xxhash64(url, fetched, page))").first();
  }

  static Row ofUrls(Dataset<Row> urls) {
    return urls.selectExpr("count(*)", "bit_xor(xxhash64(url))").first();
  }
}
