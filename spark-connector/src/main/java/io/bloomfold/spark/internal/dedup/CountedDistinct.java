package io.bloomfold.spark.internal.dedup;

import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.count_if;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.octet_length;
import static org.apache.spark.sql.functions.when;

import io.bloomfold.internal.urls.RuleSet;
import io.bloomfold.spark.internal.input.SecondRead;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Shim;
import io.bloomfold.spark.internal.urls.NormalizeUrl;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.util.CollectionAccumulator;
import org.apache.spark.util.LongAccumulator;

/**
 * A dedup whose first pass has run, and that counts every row.
 *
 * @param duplicates may be known only after an action on all rows
 */
public record CountedDistinct<T>(
    Dataset<T> rows,
    long rowsIn,
    long keylessRows,
    long unparsedUrls,
    long skippedRows,
    LongSupplier duplicates) {
  /** Pairs of a partition and a number of rows, so that one which is computed again counts once. */
  private record PartitionCounts(
      CollectionAccumulator<long[]> suspects, CollectionAccumulator<long[]> dropped)
      implements Progress {
    @Override
    public void compared(int partition, long rows) {
      suspects.add(new long[] {partition, rows});
    }

    @Override
    public void passed(int partition, long kept, long held) {
      dropped.add(new long[] {partition, held});
    }

    static long total(CollectionAccumulator<long[]> pairs) {
      Map<Long, Long> rows = new HashMap<>();
      pairs.value().forEach(pair -> rows.put(pair[0], pair[1]));
      return rows.values().stream().mapToLong(Long::longValue).sum();
    }
  }

  /** Runs the first pass. An input that cannot be read twice in one order is checkpointed first. */
  public static <T> CountedDistinct<T> of(
      Dataset<T> input, List<String> names, Optional<RuleSet> rules, boolean keepsEmptyKeys) {
    List<Attribute> columns =
        Plans.columnsNamed(input.dropDuplicates(names.toArray(String[]::new)), names);
    if (rules.isPresent()
        && (columns.size() != 1 || !(columns.get(0).dataType() instanceof StringType))) {
      throw new IllegalArgumentException(
          "URL rules need one key column of strings, but the key is " + names);
    }
    SparkSession spark = input.sparkSession();
    SparkContext context = spark.sparkContext();
    Dataset<T> held = SecondRead.inOneOrder(input);
    Column keyless =
        keepsEmptyKeys
            ? Plans.all(columns.stream().map(CountedDistinct::isEmpty).toList())
            : lit(false);
    if (rules.isEmpty() && RowFields.obstacle(columns).isPresent()) {
      return plain(Plans.planOnce(held), names, keyless);
    }
    LongAccumulator unparsed = context.longAccumulator();
    Dataset<Row> keyed =
        rules
            .map(normalizer -> NormalizeUrl.of(Shim.column(columns.get(0)), normalizer, unparsed))
            .map(normal -> Plans.withLastColumn(held, normal))
            .orElseGet(held::toDF);
    List<Attribute> compared = rules.isPresent() ? List.of(last(keyed)) : columns;
    Dataset<Row> hashed =
        Plans.withLastColumn(keyed, when(not(keyless), Shim.column(RowKey.hash(compared))));
    RowFields fields = RowFields.of(last(hashed), compared, List.of(), Plans.columns(held), true);
    Dataset<Row> laidOut = Plans.select(hashed, fields.all());
    PartitionCounts counts =
        new PartitionCounts(context.collectionAccumulator(), context.collectionAccumulator());
    boolean cheapKeys = rules.isEmpty() && !fields.layout().hasOtherColumns();
    TwoPassDedup dedup =
        new TwoPassDedup(Plans.rows(laidOut), fields.layout(), true, cheapKeys, counts);
    TwoPassDedup.KeptRows result =
        Plans.withSqlSettings(
            spark, () -> dedup.run(Optional.empty(), Optional.empty(), false).orElseThrow());

    Dataset<Row> kept = Plans.select(Plans.withRows(laidOut, result.rows()), Plans.columns(held));
    return new CountedDistinct<>(
        Shim.dataset(spark, Plans.of(kept), input.encoder()),
        result.rowsIn(),
        result.rowsWithoutHash(),
        // So far each URL has been normalized once.
        unparsed.sum(),
        result.rowsIn() - result.rowsWithoutHash() - PartitionCounts.total(counts.suspects()),
        () -> PartitionCounts.total(counts.dropped()));
  }

  /** Leaves a key that cannot be hashed to Spark, whose shuffle the result then reads again. */
  private static <T> CountedDistinct<T> plain(Dataset<T> held, List<String> names, Column keyless) {
    Dataset<T> kept =
        Plans.planOnce(held.where(not(keyless)).dropDuplicates(names.toArray(String[]::new)));
    Row counts = held.select(count(lit(1)), count_if(keyless)).first();
    long duplicates = counts.getLong(0) - counts.getLong(1) - kept.count();
    return new CountedDistinct<>(
        kept.union(held.where(keyless)),
        counts.getLong(0),
        counts.getLong(1),
        0,
        0,
        () -> duplicates);
  }

  private static Attribute last(Dataset<?> dataset) {
    return Plans.of(dataset).output().last();
  }

  private static Column isEmpty(Attribute column) {
    Column value = Shim.column(column);
    boolean hasLength =
        column.dataType() instanceof StringType || column.dataType() instanceof BinaryType;
    return hasLength ? value.isNull().or(octet_length(value).equalTo(0)) : value.isNull();
  }
}
