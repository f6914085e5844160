package io.bloomfold.spark.internal.state;

import io.bloomfold.hadoop.internal.state.StateBatch;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/**
 * Hashes whole rows, in one task. Text counts by its own bytes, so a text file gives the same
 * hashes here as without Spark. Other values count as Spark lays them out.
 */
final class KeylessRows {
  private final DataType[] types;
  private final Map<Integer, UnsafeProjection> layouts = new HashMap<>();

  KeylessRows(DataType[] types) {
    this.types = types;
  }

  long hash(InternalRow row) {
    return StateBatch.Totals.hashOfKeyless(
        IntStream.range(0, types.length).mapToObj(at -> bytes(row, at)).toArray(byte[][]::new));
  }

  private byte @Nullable [] bytes(InternalRow row, int at) {
    if (row.isNullAt(at)) {
      return null;
    } else if (types[at] instanceof StringType) {
      return row.getUTF8String(at).getBytes();
    }
    return layouts.computeIfAbsent(at, this::layout).apply(row).getBytes();
  }

  private UnsafeProjection layout(int at) {
    return UnsafeProjection.create(
        Seqs.<Expression>of(List.of(new BoundReference(at, types[at], true))));
  }
}
