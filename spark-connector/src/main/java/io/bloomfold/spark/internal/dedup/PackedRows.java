package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shuffle.ShuffleBuffers;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/**
 * Rows in a shuffle, many to a record, which spares each of them Spark's streams and bookkeeping. A
 * row follows its length, which takes a whole word so that the row stays aligned. Its hash travels
 * as zero, since a hash does not compress and is cheap to compute again.
 */
final class PackedRows {
  private final UnsafeProjection hashOf;
  private final int fields;

  PackedRows(RowLayout layout) {
    hashOf = UnsafeProjection.create(Seqs.of(List.of(layout.hash())));
    fields = layout.width();
  }

  static int bytes(UnsafeRow row) {
    return Long.BYTES + row.getSizeInBytes();
  }

  static void put(UnsafeRow row, ByteBuffer pack) {
    int values =
        pack.position() + Long.BYTES + UnsafeRow.calculateBitSetWidthInBytes(row.numFields());
    row.writeTo(pack.putLong(row.getSizeInBytes()));
    pack.putLong(values + RowLayout.HASH * Long.BYTES, 0);
  }

  /** Returns a pack's rows, which point into it. */
  List<UnsafeRow> rows(byte[] pack) {
    ByteBuffer words = ShuffleBuffers.wrap(pack);
    List<UnsafeRow> rows = new ArrayList<>();
    for (int at = 0; at < pack.length; ) {
      UnsafeRow row = new UnsafeRow(fields);
      row.pointTo(
          pack, (long) Platform.BYTE_ARRAY_OFFSET + at + Long.BYTES, (int) words.getLong(at));
      row.setLong(RowLayout.HASH, hashOf.apply(row).getLong(0));
      rows.add(row);
      at += bytes(row);
    }
    return rows;
  }
}
