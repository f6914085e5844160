package io.bloomfold.spark.internal.sql;

import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.spark.internal.probe.KeyExpression;
import io.bloomfold.spark.internal.probe.Probe;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** Counts the elements of an array that a filter may contain. A null array or filter gives 0. */
public final class CountContained extends KeyExpression {
  private static final long serialVersionUID = 1;

  private final Expression filter;
  private final FilterArgument reader;

  public CountContained(Expression filter, FilterArgument reader, Expression keys) {
    super(keys, "bloomfold_count_contained", DataTypes.IntegerType);
    this.filter = filter;
    this.reader = reader;
  }

  public static Column of(Column keys, Probe probe) {
    return Shim.column(
        new CountContained(
            FilterArgument.PLACEHOLDER, new FilterArgument(probe), Shim.expression(keys)));
  }

  @Override
  protected DataType typeOfKey() {
    if (key.dataType() instanceof ArrayType array) {
      return array.elementType();
    }
    throw new IllegalArgumentException(
        "the keys must be an array, but are " + key.dataType().sql());
  }

  @Override
  protected KeyType accepted() {
    return reader.keyType();
  }

  @Override
  public Object eval(InternalRow row) {
    return filter.eval(row) instanceof byte[] bytes
        ? (int)
            form()
                .values(key.eval(row))
                .filter(reader.of(bytes, form().keyType())::mightContain)
                .count()
        : 0;
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode bytes = filter.genCode(context);
    ExprCode array = key.genCode(context);
    String name = context.freshName("element");
    ExprCode element = ExprCode.forNonNullValue(JavaCode.variable(name, typeOfKey()));
    String java =
        """
        int %2$s = 0;
        if (!%3$s && !%4$s) {
          %5$s %1$sFilter = %6$s;
          for (int %1$sIndex = 0; %1$sIndex < %7$s.numElements(); %1$sIndex++) {
            if (%7$s.isNullAt(%1$sIndex)) continue;
            %8$s %1$s = %9$s;
            if (!%10$s && %1$sFilter.mightContain(%11$s)) %2$s++;
          }
        }"""
            .formatted(
                name,
                result.value(),
                bytes.isNull(),
                array.isNull(),
                Filter.class.getName(),
                reader.code(context, bytes, form().keyType()),
                "((ArrayData) " + array.value() + ")",
                CodeGenerator.javaType(typeOfKey()),
                CodeGenerator.getValue(
                    "((ArrayData) " + array.value() + ")", typeOfKey(), name + "Index"),
                form().isNullCode(element),
                form().valueCode(name));
    return new ExprCode(
        bytes.code().$plus(array.code()).$plus(code(java)), element.isNull(), result.value());
  }

  @Override
  public List<Object> arguments() {
    return List.of(filter, reader, key);
  }
}
