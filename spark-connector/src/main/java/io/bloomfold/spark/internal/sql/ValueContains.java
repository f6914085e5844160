package io.bloomfold.spark.internal.sql;

import io.bloomfold.Filter;
import io.bloomfold.internal.FilterBytes;
import io.bloomfold.spark.internal.probe.KeyTest;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** Tests a key against a filter that is a binary value: a subquery's result, or a column. */
public final class ValueContains extends KeyTest {
  private static final long serialVersionUID = 1;

  private final Expression filter;
  private transient @Nullable Parsed last;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared as a record.
  private record Parsed(byte[] bytes, Filter filter) {}

  public ValueContains(Expression filter, Expression key) {
    super(key);
    this.filter = filter;
  }

  /** Tests a key's value. Generated code calls this. */
  public boolean test(byte[] bytes, long value) {
    Parsed parsed = last;
    // A subquery gives the same array each time, which ends the comparison at once.
    if (parsed == null || !Arrays.equals(parsed.bytes, bytes)) {
      parsed = new Parsed(bytes, FilterBytes.read(bytes));
      parsed.filter.keyType().requireCompatible(form().keyType());
      last = parsed;
    }
    return parsed.filter.mightContain(value);
  }

  @Override
  public Object eval(InternalRow row) {
    Long value = form().value(key.eval(row));
    return value != null && filter.eval(row) instanceof byte[] bytes && test(bytes, value);
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode bytes = filter.genCode(context);
    ExprCode input = key.genCode(context);
    // The copy leaves a subquery's plan, and its result, out of the task.
    ValueContains tester =
        new ValueContains(
            new Literal(null, DataTypes.BinaryType), new Literal(null, key.dataType()));
    return test(
        bytes.code().$plus(input.code()),
        result,
        "!%s && !%s && %s.test(%s, %s)"
            .formatted(
                bytes.isNull(),
                form().isNullCode(input),
                context.addReferenceObj("tester", tester, ValueContains.class.getName()),
                bytes.value(),
                form().valueCode(input.value().code())));
  }

  @Override
  public List<Object> arguments() {
    return List.of(filter, key);
  }
}
