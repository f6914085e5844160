package io.bloomfold.spark.internal.dedup;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.functions.xxhash64;

import io.bloomfold.spark.internal.probe.KeyValue;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/**
 * Hashes rows so that those which {@code dropDuplicates} calls equal hash alike. A column whose
 * equal values could hash apart, such as a collated string, is left out: that only makes more rows
 * look repeated. These hashes are never stored.
 */
final class RowKey {
  private final List<Attribute> columns;

  /** Finds the columns as {@code dropDuplicates} does: by whole names, with dots and all. */
  RowKey(Dataset<?> dataset, List<String> names) {
    boolean exact =
        Boolean.parseBoolean(dataset.sparkSession().conf().get("spark.sql.caseSensitive"));
    columns =
        Shim.list(dataset.queryExecution().analyzed().output()).stream()
            .filter(
                column ->
                    names.stream()
                        .anyMatch(exact ? column.name()::equals : column.name()::equalsIgnoreCase))
            .filter(column -> isHashable(column.dataType()))
            .toList();
  }

  boolean isEmpty() {
    return columns.isEmpty();
  }

  /**
   * Returns true where every column is null. Such rows always take the exact path, because a CSV or
   * JSON reader may null a malformed row in one read and not in another that needs fewer columns.
   */
  Column isNull() {
    return columns.stream().map(c -> Shim.column(c).isNull()).reduce(Column::and).orElse(lit(true));
  }

  /** Returns a row's hash, which is null where {@link #isNull()}. */
  Column hash() {
    Column[] parts = columns.stream().map(Shim::column).toArray(Column[]::new);
    DataType first = columns.get(0).dataType();
    if (parts.length == 1 && (first instanceof StringType || first instanceof BinaryType)) {
      return KeyValue.of(parts[0]);
    }
    // Spark's hash gives 0.0 and -0.0 one value, and every NaN another, as its dedup does.
    return when(not(isNull()), xxhash64(parts));
  }

  private static boolean isHashable(DataType type) {
    if (type instanceof StringType text) {
      return Shim.comparesBytes(text);
    } else if (type instanceof ArrayType array) {
      return isHashable(array.elementType());
    } else if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields()).allMatch(field -> isHashable(field.dataType()));
    }
    return type instanceof NumericType
        || type instanceof BinaryType
        || type instanceof BooleanType
        || type instanceof DateType
        || type instanceof TimestampType
        || type instanceof TimestampNTZType;
  }
}
