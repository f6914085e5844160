package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.probe.EqualityHash;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** The expressions that give rows a {@link RowLayout}, and that layout. */
public record RowFields(List<NamedExpression> all, RowLayout layout) {
  /** Spark generates no code for a wider scan, so reading it twice cannot pay. */
  private static final int MOST_KEY_COLUMNS = 100;

  /**
   * Lays out a batch's rows.
   *
   * @param needed the columns of the result, each of which becomes a field
   */
  public static RowFields of(
      Expression hash,
      List<? extends Expression> key,
      List<SortOrder> order,
      List<Attribute> needed,
      boolean dropsRepeats) {
    List<NamedExpression> all = keyFields(hash, 0, key);
    List<SortOrder> bound = new ArrayList<>();
    for (SortOrder term : order) {
      Expression field = new BoundReference(all.size(), term.dataType(), true);
      bound.add(new SortOrder(field, term.direction(), term.nullOrdering(), Seqs.of(List.of())));
      all.add(named(term.child(), "order"));
    }
    Set<ExprId> present = all.stream().map(NamedExpression::exprId).collect(Collectors.toSet());
    needed.stream().filter(column -> present.add(column.exprId())).forEach(all::add);
    List<DataType> types = all.stream().map(field -> field.toAttribute().dataType()).toList();
    return new RowFields(all, new RowLayout(types, key.size(), bound, dropsRepeats));
  }

  /** Says why rows cannot be compared by a key, or returns nothing. */
  public static Optional<String> obstacle(List<? extends Expression> key) {
    if (key.size() > MOST_KEY_COLUMNS) {
      return Optional.of("the key has over " + MOST_KEY_COLUMNS + " columns");
    }
    return key.stream()
        .map(Expression::dataType)
        .filter(type -> !EqualityHash.accepts(type))
        .findFirst()
        .map(type -> "equal keys of type " + type.sql() + " may differ in their bytes");
  }

  /** Returns the fields of a key row. */
  public List<NamedExpression> ofKeys() {
    return all.subList(0, layout.ofKeys().width());
  }

  /** Returns the fields of a history's key row. */
  public List<NamedExpression> ofHistory(List<Expression> key) {
    List<NamedExpression> fields = keyFields(RowKey.joinHash(key), RowLayout.IN_HISTORY, key);
    for (SortOrder term : layout.order()) {
      fields.add(named(new Literal(null, term.dataType()), "order"));
    }
    return fields;
  }

  private static List<NamedExpression> keyFields(
      Expression hash, long position, List<? extends Expression> key) {
    List<NamedExpression> fields = new ArrayList<>();
    fields.add(Plans.alias(hash, "hash"));
    fields.add(Plans.alias(new Literal(position, DataTypes.LongType), "position"));
    key.forEach(part -> fields.add(named(part, "key")));
    return fields;
  }

  private static NamedExpression named(Expression value, String name) {
    return value instanceof Attribute column ? column : Plans.alias(value, name);
  }
}
