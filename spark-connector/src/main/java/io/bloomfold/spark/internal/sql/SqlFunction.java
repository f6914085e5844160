package io.bloomfold.spark.internal.sql;

import io.bloomfold.Shape;
import io.bloomfold.spark.internal.probe.KeyForm;
import io.bloomfold.spark.internal.probe.MightContain;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.urls.NormalizeUrl;
import io.bloomfold.spark.internal.urls.UrlNormalizer;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Each SQL function, and how its arguments become an expression. */
public enum SqlFunction {
  BUILD(
      3,
      "(key [, expected_keys [, fpp]]) - Builds a Bloom filter of the keys, as a binary value.") {
    @Override
    Expression expression(List<Expression> arguments) {
      // Refuses a key of a wrong type before any job runs.
      KeyForm.of(arguments.get(0).dataType());
      Double expected = number(arguments, 1, "expected_keys");
      if (expected != null && expected > 0 && expected < 1) {
        throw refusal(
            "expected_keys is " + expected + ", which looks like a rate; put NULL before it");
      }
      double fpp = Objects.requireNonNullElse(number(arguments, 2, "fpp"), DEFAULT_FPP);
      Shape shape = Shape.of(expected == null ? 0 : (long) Math.ceil(expected), fpp);
      KeyBuffer.requireRoom(shape.sizeInBytes());
      KeyBuffer.Size size =
          expected == null ? new KeyBuffer.Fitted(fpp) : new KeyBuffer.Fixed(shape);
      return new FilterAggregate(arguments.get(0), size, 0, 0);
    }
  },
  MERGE(1, "(filter) - Merges filters of one kind and shape.") {
    @Override
    Expression expression(List<Expression> arguments) {
      return new FilterAggregate(binary(arguments.get(0)), new KeyBuffer.Merged(), 0, 0);
    }
  },
  MIGHT_CONTAIN(
      2, "(filter or path, key) - Returns false if the key is null or certainly absent.") {
    @Override
    Expression expression(List<Expression> arguments) {
      if (arguments.size() < 2) {
        throw wrongCount(arguments);
      }
      Expression filter = arguments.get(0);
      Object constant = filter.foldable() ? filter.eval(null) : null;
      if (constant instanceof UTF8String name && name.toString().startsWith(HeldFilters.PREFIX)) {
        return new MightContain(arguments.get(1), HeldFilters.broadcast(name.toString()));
      } else if (constant instanceof UTF8String path) {
        return new MightContain(arguments.get(1), ConstantFilters.ofFile(path.toString()));
      } else if (constant instanceof byte[] bytes) {
        return new MightContain(arguments.get(1), ConstantFilters.ofBytes(bytes));
      }
      return new ValueContains(binary(filter), arguments.get(1));
    }
  },
  NORMALIZE_URL(
      3,
      "(url [, strip_tracking [, keep_fragments]]) or (url, rules) - Returns a URL's normal form."
          + " Rules are named as in 'v1' or 'v2+keep-query-order'.") {
    @Override
    Expression expression(List<Expression> arguments) {
      UrlNormalizer rules =
          arguments.size() == 2
                  && arguments.get(1).foldable()
                  && arguments.get(1).eval(null) instanceof UTF8String id
              ? UrlNormalizer.parse(id.toString())
              : new UrlNormalizer(
                  UrlNormalizer.Version.V2, flag(arguments, 1), flag(arguments, 2), false, false);
      return new NormalizeUrl(arguments.get(0), new NormalizeUrl.Rules(rules, null));
    }
  };

  private static final double DEFAULT_FPP = 0.01;

  private final int mostArguments;
  private final String usage;

  SqlFunction(int mostArguments, String usage) {
    this.mostArguments = mostArguments;
    this.usage = usage;
  }

  abstract Expression expression(List<Expression> arguments);

  public String sqlName() {
    return "bloomfold_" + name().toLowerCase(Locale.ROOT);
  }

  public ExpressionInfo info() {
    return new ExpressionInfo(
        SqlFunction.class.getName(),
        null,
        sqlName(),
        sqlName() + usage,
        "",
        "",
        "",
        "",
        "",
        "",
        "java_udf");
  }

  /** Makes the expression for a call, whose arguments Spark has resolved. */
  public Expression call(scala.collection.Seq<Expression> given) {
    List<Expression> arguments = Seqs.list(given);
    if (arguments.isEmpty() || arguments.size() > mostArguments) {
      throw wrongCount(arguments);
    }
    return expression(arguments);
  }

  IllegalArgumentException wrongCount(List<Expression> arguments) {
    return refusal(
        "it cannot take " + arguments.size() + " arguments; a composite key is one struct");
  }

  Expression binary(Expression filter) {
    if (filter.dataType() instanceof BinaryType) {
      return filter;
    } else if (filter.dataType() instanceof NullType) {
      return new Literal(null, DataTypes.BinaryType);
    }
    throw refusal(
        "a filter must be binary, and a path a constant, but got " + filter.dataType().sql());
  }

  @Nullable Double number(List<Expression> arguments, int index, String name) {
    if (index >= arguments.size() || arguments.get(index).dataType() instanceof NullType) {
      return null;
    }
    Expression argument = arguments.get(index);
    if (!argument.foldable() || !(argument.dataType() instanceof NumericType)) {
      throw refusal(name + " must be a constant number, but is " + argument.sql());
    }
    Object value = argument.eval(null);
    return value == null ? null : Double.valueOf(value.toString());
  }

  boolean flag(List<Expression> arguments, int index) {
    if (index >= arguments.size()) {
      return false;
    } else if (arguments.get(index).foldable()
        && arguments.get(index).eval(null) instanceof Boolean flag) {
      return flag;
    }
    throw refusal("an option must be true or false, but is " + arguments.get(index).sql());
  }

  IllegalArgumentException refusal(String cause) {
    return new IllegalArgumentException(sqlName() + ": " + cause + ". Usage: " + sqlName() + usage);
  }
}
