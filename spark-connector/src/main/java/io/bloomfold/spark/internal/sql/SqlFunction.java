package io.bloomfold.spark.internal.sql;

import io.bloomfold.KeyType;
import io.bloomfold.internal.build.FilterSpec;
import io.bloomfold.internal.build.Recipe;
import io.bloomfold.internal.format.Kind;
import io.bloomfold.internal.urls.RuleSet;
import io.bloomfold.spark.internal.probe.KeyForm;
import io.bloomfold.spark.internal.probe.MightContain;
import io.bloomfold.spark.internal.probe.Probe;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.sql.FilterFunction.Operation;
import io.bloomfold.spark.internal.urls.NormalizeUrl;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.unsafe.types.UTF8String;

/** Each SQL function, and how its arguments become an expression. */
public enum SqlFunction {
  BUILD(
      1,
      1 + FilterSpec.OPTIONS.size(),
      "(key [, expected_keys [, fpp]] [, name => value]...) - Builds a filter of the keys, as a binary value."
          + " The names are "
          + FilterSpec.OPTIONS),
  ADD(2, 2, "(filter or path, key) - Returns the filter with the keys added."),
  REMOVE(2, 2, "(filter or path, key) - Returns the counting filter with the keys removed."),
  MERGE(1, 1, "(filter) - Merges filters of one kind and shape."),
  INFO(1, 1, "(filter or path) - Returns the filter's kind, size, count and rates."),
  MIGHT_CONTAIN(
      2, 2, "(filter or path, key) - Returns false if the key is null or certainly absent."),
  COUNT_CONTAINED(2, 2, "(filter or path, array) - Counts the elements that may be present."),
  NORMALIZE_URL(
      1,
      3,
      "(url [, strip_tracking [, keep_fragments]]) or (url, rules) - Returns a URL's normal form."
          + " Rules are named as in 'v1' or 'v2+keep-query-order'.");

  private final int leastArguments;
  private final int mostArguments;
  private final String usage;

  SqlFunction(int leastArguments, int mostArguments, String usage) {
    this.leastArguments = leastArguments;
    this.mostArguments = mostArguments;
    this.usage = usage;
  }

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
    if (arguments.size() < leastArguments || arguments.size() > mostArguments) {
      throw refusal(
          "it cannot take " + arguments.size() + " arguments; a composite key is one struct");
    }
    if (arguments.stream()
        .limit(this == BUILD ? 1 : mostArguments)
        .anyMatch(NamedArgumentExpression.class::isInstance)) {
      throw refusal("give its arguments by position");
    }
    return expression(arguments);
  }

  private Expression expression(List<Expression> arguments) {
    Expression first = arguments.get(0);
    return switch (this) {
      case BUILD -> build(first, FilterSpec.of(options(arguments)));
      case ADD -> change(Operation.ADD, first, arguments.get(1));
      case REMOVE -> change(Operation.REMOVE, first, arguments.get(1));
      case MERGE -> {
        Expression filter = binary(first);
        yield new FilterAggregate(filter, filter, new FilterAggregate.Merge(), 0, 0);
      }
      case INFO ->
          withFilter(
              first,
              (filter, reader) ->
                  new FilterFunction(
                      Operation.INFO, filter, reader, FilterArgument.PLACEHOLDER, KeyType.NONE));
      case MIGHT_CONTAIN -> {
        Probe constant = ConstantFilters.of(first);
        yield constant != null
            ? new MightContain(arguments.get(1), constant)
            : new ValueContains(binary(first), arguments.get(1));
      }
      case COUNT_CONTAINED ->
          withFilter(
              first, (filter, reader) -> new CountContained(filter, reader, arguments.get(1)));
      case NORMALIZE_URL -> new NormalizeUrl(first, new NormalizeUrl.Rules(rules(arguments), null));
    };
  }

  private static Expression build(Expression key, FilterSpec spec) {
    Recipe recipe = spec.recipe();
    KeyBuffer.requireRoom(recipe == null ? 0 : recipe.storedBytes());
    (spec.kind() == Kind.BITMAP ? KeyType.INTEGER : KeyType.MIXED).requireCompatible(keyType(key));
    return new FilterAggregate(key, key, new FilterAggregate.Build(spec, recipe), 0, 0);
  }

  /** Refuses a key of a wrong type before any job runs. */
  private static KeyType keyType(Expression key) {
    return KeyForm.ofElements(key.dataType()).keyType();
  }

  private Expression withFilter(
      Expression filter, BiFunction<Expression, FilterArgument, Expression> make) {
    Probe constant = ConstantFilters.of(filter);
    return make.apply(
        constant == null ? binary(filter) : FilterArgument.PLACEHOLDER,
        new FilterArgument(constant));
  }

  private Expression change(Operation operation, Expression target, Expression key) {
    return withFilter(
        target,
        (filter, reader) -> {
          reader.keyType().requireCompatible(keyType(key));
          Expression keys =
              new FilterAggregate(key, filter, new FilterAggregate.Change(reader), 0, 0)
                  .toAggregateExpression();
          return new FilterFunction(operation, filter, reader, keys, keyType(key));
        });
  }

  private Expression binary(Expression filter) {
    if (filter.dataType() instanceof BinaryType) {
      return filter;
    } else if (filter.dataType() instanceof NullType) {
      return new Literal(null, DataTypes.BinaryType);
    }
    throw refusal(
        "a filter must be binary, and a path a constant, but got " + filter.dataType().sql());
  }

  /** Returns the constants after the key, by their names, without those that are null. */
  private Map<String, Object> options(List<Expression> arguments) {
    Map<String, Object> options = new HashMap<>();
    for (int i = 1; i < arguments.size(); i++) {
      String name = i <= 2 ? FilterSpec.OPTIONS.get(i - 1) : "argument " + (i + 1);
      Expression value = arguments.get(i);
      if (value instanceof NamedArgumentExpression named) {
        name = named.key().toLowerCase(Locale.ROOT);
        value = named.value();
      }
      if (!FilterSpec.OPTIONS.contains(name) || options.containsKey(name)) {
        throw refusal(name + " is not an option by its name, or is given twice");
      } else if (!value.foldable()) {
        throw refusal(name + " must be a constant, but is " + value.sql());
      }
      Object constant = value.eval(null);
      if (constant != null) {
        String text = constant.toString();
        options.put(name, value.dataType() instanceof NumericType ? Double.valueOf(text) : text);
      }
    }
    return options;
  }

  private RuleSet rules(List<Expression> arguments) {
    return arguments.size() == 2
            && arguments.get(1).foldable()
            && arguments.get(1).eval(null) instanceof UTF8String id
        ? RuleSet.parse(id.toString())
        : new RuleSet(RuleSet.Version.V2, flag(arguments, 1), flag(arguments, 2), false, false);
  }

  private boolean flag(List<Expression> arguments, int index) {
    if (index >= arguments.size()) {
      return false;
    } else if (arguments.get(index).foldable()
        && arguments.get(index).eval(null) instanceof Boolean flag) {
      return flag;
    }
    throw refusal("an option must be true or false, but is " + arguments.get(index).sql());
  }

  private IllegalArgumentException refusal(String cause) {
    return new IllegalArgumentException(sqlName() + ": " + cause + ". Usage: " + sqlName() + usage);
  }
}
