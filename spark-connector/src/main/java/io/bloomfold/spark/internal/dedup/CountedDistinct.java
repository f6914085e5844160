package io.bloomfold.spark.internal.dedup;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.octet_length;
import static org.apache.spark.sql.functions.when;

import io.bloomfold.spark.internal.build.Values;
import io.bloomfold.spark.internal.input.Repeatability;
import io.bloomfold.spark.internal.input.Snapshot;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Shim;
import io.bloomfold.spark.internal.urls.NormalizeUrl;
import io.bloomfold.spark.internal.urls.UrlNormalizer;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.util.LongAccumulator;

/**
 * A {@link Distinct} that counts every row, and so reads every column and never stops early.
 *
 * @param probes counts the rows tested against the filter, and sums those that may repeat
 * @param compared the rows that entered the exact comparison
 * @param survivors the rows that left it
 */
public record CountedDistinct<T>(
    Dataset<T> rows,
    long rowsIn,
    long keylessRows,
    long unparsedUrls,
    LongAccumulator probes,
    RowCount compared,
    RowCount survivors) {
  private static final String NORMAL_URL = "bloomfold_normal_url";

  /** Runs the first pass. An input that cannot be read twice is checkpointed first. */
  public static <T> CountedDistinct<T> of(
      Dataset<T> input, List<String> names, Optional<UrlNormalizer> rules, boolean keepsEmptyKeys) {
    List<Attribute> columns =
        Plans.columnsNamed(input.dropDuplicates(names.toArray(String[]::new)), names);
    if (rules.isPresent()
        && (columns.size() != 1 || !(columns.get(0).dataType() instanceof StringType))) {
      throw new IllegalArgumentException(
          "URL rules need one key column of strings, but the key is " + names);
    }
    SparkSession spark = input.sparkSession();
    Snapshot snapshot = new Snapshot(spark);
    Repeatability reads = new Repeatability(input);
    Dataset<Row> held =
        (reads.whyNotReread() == null
                ? reads.pin(snapshot.of(input))
                : Snapshot.checkpointed(input))
            .toDF();
    Column unchanged = snapshot.unchanged();

    LongAccumulator unparsed = spark.sparkContext().longAccumulator();
    Dataset<Row> keyed =
        rules
            .map(normalizer -> NormalizeUrl.of(Shim.column(columns.get(0)), normalizer, unparsed))
            .map(normal -> Plans.withLastColumn(held, normal.as(NORMAL_URL)))
            .orElse(held);
    Column keyless =
        keepsEmptyKeys
            ? Plans.all(columns.stream().map(CountedDistinct::isEmpty).toList())
            : lit(false);
    Distinct<Row> distinct =
        new Distinct<>(keyed, rules.isPresent() ? List.of(NORMAL_URL) : names, keyless);
    LongAccumulator nulls = spark.sparkContext().longAccumulator();
    FirstPass first =
        Plans.withSqlSettings(
            spark,
            () -> FirstPass.whole(Values.of(keyed, when(not(keyless), distinct.hash()), nulls)));
    // So far each URL has been normalized once.
    long unparsedUrls = unparsed.sum();

    LongAccumulator probes =
        spark.sparkContext().longAccumulator("bloomfold: rows that may repeat");
    RowCount compared = new RowCount(spark.sparkContext());
    RowCount survivors = new RowCount(spark.sparkContext());
    Halves<Row> halves = distinct.split(first, probes);
    Dataset<Row> kept = survivors.of(distinct.exactly(compared.of(halves.suspects()), first, true));
    Dataset<Row> all = halves.unique().union(kept).where(unchanged);
    Dataset<T> rows =
        Shim.dataset(
            spark, Plans.of(rules.isPresent() ? all.drop(NORMAL_URL) : all), input.encoder());
    return new CountedDistinct<>(
        rows, first.rows() + nulls.sum(), nulls.sum(), unparsedUrls, probes, compared, survivors);
  }

  private static Column isEmpty(Attribute column) {
    Column value = Shim.column(column);
    boolean hasLength =
        column.dataType() instanceof StringType || column.dataType() instanceof BinaryType;
    return hasLength ? value.isNull().or(octet_length(value).equalTo(0)) : value.isNull();
  }
}
