package io.bloomfold.spark.internal.urls;

import io.bloomfold.internal.urls.NormalForm;
import io.bloomfold.internal.urls.RuleSet;
import io.bloomfold.spark.internal.shim.JavaExpression;
import io.bloomfold.spark.internal.shim.Shim;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.TypeCheckResult;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.LongAccumulator;
import org.jspecify.annotations.Nullable;

/** A URL's normal form. Text that cannot be parsed stays as it is, and may be counted. */
public final class NormalizeUrl extends JavaExpression {
  private static final long serialVersionUID = 1;

  private final Expression url;
  private final Rules rules;

  /**
   * The part of this expression that generated code calls.
   *
   * @param unparsed counts each evaluation on text that cannot be parsed
   */
  public record Rules(RuleSet normalizer, @Nullable LongAccumulator unparsed)
      implements Serializable {
    public UTF8String apply(UTF8String url) {
      UTF8String normal = normalForm(url, normalizer);
      if (normal == null && unparsed != null && url.numBytes() > 0) {
        unparsed.add(1);
      }
      return normal == null ? url : normal;
    }

    @Override
    public String toString() {
      return normalizer.id();
    }
  }

  public NormalizeUrl(Expression url, Rules rules) {
    this.url = url;
    this.rules = rules;
  }

  public static Column of(Column url, RuleSet normalizer, @Nullable LongAccumulator unparsed) {
    return Shim.column(new NormalizeUrl(Shim.expression(url), new Rules(normalizer, unparsed)));
  }

  /** Returns the normal form, or null for bytes that are not a URL. A plain one is not copied. */
  public static @Nullable UTF8String normalForm(UTF8String url, RuleSet rules) {
    Object base = url.getBaseObject();
    long offset = url.getBaseOffset();
    return NormalForm.isPlain(i -> Platform.getByte(base, offset + i) & 0xff, url.numBytes(), rules)
        ? url
        : UTF8String.fromBytes(NormalForm.of(url.getBytes(), 0, url.numBytes(), rules));
  }

  @Override
  public TypeCheckResult checkInputDataTypes() {
    return url.dataType() instanceof StringType || url.dataType() instanceof NullType
        ? super.checkInputDataTypes()
        : new TypeCheckResult.TypeCheckFailure(
            "a URL must be a string, but is " + url.dataType().sql());
  }

  @Override
  public @Nullable Object eval(InternalRow row) {
    return url.eval(row) instanceof UTF8String text ? rules.apply(text) : null;
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode input = url.genCode(context);
    String handle = context.addReferenceObj("rules", rules, Rules.class.getName());
    String java =
        "UTF8String %s = %s ? null : %s.apply((UTF8String) %s);"
            .formatted(result.value(), input.isNull(), handle, input.value());
    return new ExprCode(input.code().$plus(code(java)), input.isNull(), result.value());
  }

  @Override
  public DataType dataType() {
    return DataTypes.StringType;
  }

  @Override
  public boolean nullable() {
    return url.nullable();
  }

  @Override
  public String prettyName() {
    return "bloomfold_normalize_url";
  }

  @Override
  public List<Object> arguments() {
    return List.of(url, rules);
  }
}
