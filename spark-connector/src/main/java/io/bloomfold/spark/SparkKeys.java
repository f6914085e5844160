package io.bloomfold.spark;

import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.struct;

import io.bloomfold.KeyType;
import io.bloomfold.spark.internal.build.KeyRdd;
import io.bloomfold.spark.internal.build.Values;
import io.bloomfold.spark.internal.probe.KeyForm;
import io.bloomfold.spark.internal.probe.KeyValue;
import io.bloomfold.spark.internal.probe.ObjectKey;
import io.bloomfold.spark.internal.shim.Plans;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a dataset or an RDD, for {@link SparkFilters}. Nothing is read until a filter is
 * built. Nulls are skipped, and so is a composite key with a null part.
 */
public final class SparkKeys {
  private final KeyType keyType;
  private final Supplier<JavaRDD<long[]>> values;
  private final @Nullable SparkSession session;

  private SparkKeys(
      KeyType keyType, Supplier<JavaRDD<long[]>> values, @Nullable SparkSession session) {
    this.keyType = keyType;
    this.values = values;
    this.session = session;
  }

  /** Takes the keys from named columns, as {@link #of(Dataset, Column...)} does. */
  public static SparkKeys of(Dataset<?> dataset, String... columns) {
    return of(dataset, Stream.of(columns).map(dataset::col).toArray(Column[]::new));
  }

  /**
   * Takes the keys from one expression, or composite keys from several. Each must be an integer, a
   * string without a collation, or binary. One array gives each of its elements as a key.
   *
   * @throws IllegalArgumentException for another type
   */
  public static SparkKeys of(Dataset<?> dataset, Column... columns) {
    Column key = key(columns);
    DataType type = dataset.select(key).schema().fields()[0].dataType();
    KeyType keyType = KeyForm.ofElements(type).keyType();
    Dataset<?> rows = type instanceof ArrayType ? dataset.select(explode(key).as("key")) : dataset;
    Column each = KeyValue.of(type instanceof ArrayType ? rows.col("key") : key);
    return new SparkKeys(keyType, () -> Values.of(rows, each), dataset.sparkSession());
  }

  /** Takes an RDD of {@code Long}, {@code Integer}, {@code Short} or {@code Byte}. */
  public static SparkKeys ofIntegers(JavaRDD<? extends Number> keys) {
    return of(keys, ObjectKey.INTEGER);
  }

  /** Takes an RDD of text. */
  public static SparkKeys ofText(JavaRDD<? extends CharSequence> keys) {
    return of(keys, ObjectKey.TEXT);
  }

  /** Takes an RDD of byte arrays. */
  public static SparkKeys ofBytes(JavaRDD<byte[]> keys) {
    return of(keys, ObjectKey.BYTES);
  }

  static Column key(Column... columns) {
    if (columns.length == 0) {
      throw new IllegalArgumentException("a key needs at least one column");
    }
    return columns.length == 1 ? columns[0] : struct(columns);
  }

  /** Runs jobs on the keys. */
  <T> T run(Function<KeyRdd, T> jobs) {
    Supplier<T> all = () -> jobs.apply(new KeyRdd(values.get(), keyType));
    return session == null ? all.get() : Plans.withSqlSettings(session, all);
  }

  private static SparkKeys of(JavaRDD<?> keys, ObjectKey form) {
    return new SparkKeys(form.keyType(), () -> Values.of(keys, form), null);
  }
}
