package io.bloomfold.spark.internal.join;

import io.bloomfold.KeyType;
import io.bloomfold.spark.internal.build.KeyRdd;
import io.bloomfold.spark.internal.build.Values;
import io.bloomfold.spark.internal.plan.JoinKeys;
import io.bloomfold.spark.internal.probe.Lookup;
import io.bloomfold.spark.internal.probe.MightContain;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Expression;

/**
 * One input of an analyzed join.
 *
 * @param preserved whether the join keeps this side's rows that have no match
 */
record JoinSide(boolean isLeft, Dataset<Row> rows, List<Expression> keys, boolean preserved) {
  String name() {
    return isLeft ? "the left side" : "the right side";
  }

  JoinSide withRows(Dataset<Row> same) {
    return new JoinSide(isLeft, same, keys, preserved);
  }

  Column hash() {
    return Shim.column(JoinKeys.hash(keys));
  }

  KeyRdd values() {
    return new KeyRdd(Values.of(rows, hash()), KeyType.INTEGER);
  }

  Column passes(Lookup filter) {
    return MightContain.of(Shim.column(JoinKeys.probeValue(keys)), filter);
  }

  Dataset<Row> passing(Lookup filter) {
    return rows.where(passes(filter));
  }
}
