package io.bloomfold.spark.internal.sql;

import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.Health;
import io.bloomfold.spark.internal.shim.JavaExpression;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericRowWithSchema;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Describes a filter, or changes a copy of it by a group's keys. A null filter gives null. The
 * filter is an argument here, above the aggregate of the keys, so it is never shuffled with them,
 * and a group without rows keeps it.
 */
public final class FilterFunction extends JavaExpression implements CodegenFallback {
  private static final long serialVersionUID = 1;

  private static final StructType INFO =
      new StructType()
          .add("kind", DataTypes.StringType)
          .add("size_in_bytes", DataTypes.LongType)
          .add("approximate_count", DataTypes.LongType)
          .add("fpp", DataTypes.DoubleType)
          .add("expected_fpp", DataTypes.DoubleType)
          .add("counter_bits", DataTypes.IntegerType)
          .add("on_overflow", DataTypes.StringType)
          .add("stuck_counters", DataTypes.LongType);

  /** What is done with the filter. */
  public enum Operation {
    INFO,
    ADD,
    REMOVE
  }

  private final Operation operation;
  private final Expression filter;
  private final FilterArgument reader;
  private final Expression keys;
  private final KeyType keyType;

  /** Takes the keys as the bytes of a {@link KeyBuffer}. */
  public FilterFunction(
      Operation operation,
      Expression filter,
      FilterArgument reader,
      Expression keys,
      KeyType keyType) {
    this.operation = operation;
    this.filter = filter;
    this.reader = reader;
    this.keys = keys;
    this.keyType = keyType;
  }

  /** Returns what SQL and Python say of a filter. */
  public static Row info(Filter filter) {
    CountingBloomFilter counting = filter instanceof CountingBloomFilter is ? is : null;
    @Nullable Object[] values = {
      Access.get().kindOf(filter).toString(),
      filter.sizeInBytes(),
      filter.approximateCount(),
      Health.promisedRate(filter),
      filter.expectedFpp(),
      counting == null ? null : counting.counterBits(),
      counting == null ? null : counting.overflowPolicy().name().toLowerCase(Locale.ROOT),
      counting == null ? 0 : counting.stuckCounters()
    };
    return new GenericRowWithSchema(values, INFO);
  }

  @Override
  public @Nullable Object eval(InternalRow row) {
    if (!(filter.eval(row) instanceof byte[] bytes)) {
      return null;
    } else if (operation == Operation.INFO) {
      return CatalystTypeConverters.convertToCatalyst(info(reader.of(bytes, keyType)));
    }
    Filter changed = reader.of(bytes, keyType).copy();
    KeyBuffer buffer = new KeyBuffer(null, keyType).read((byte[]) keys.eval(row));
    if (operation == Operation.ADD) {
      buffer.addTo(changed);
    } else {
      buffer.removeFrom(Health.requireCounting(changed));
    }
    return FilterAggregate.checkedBytes(changed);
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return CodegenFallback.super.doGenCode(context, result);
  }

  @Override
  public DataType dataType() {
    return operation == Operation.INFO ? INFO : DataTypes.BinaryType;
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public String prettyName() {
    return "bloomfold_" + operation.name().toLowerCase(Locale.ROOT);
  }

  @Override
  public List<Object> arguments() {
    return List.of(operation, filter, reader, keys, keyType);
  }
}
