package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.shuffle.PortionIterator;
import io.bloomfold.spark.internal.shuffle.ShuffleBuffers;
import io.bloomfold.spark.internal.shuffle.Shuffles;
import java.nio.ByteBuffer;
import java.util.Iterator;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import scala.Tuple2;

/** Shuffles rows many to a record, which spares each of them Spark's streams and bookkeeping. */
final class PackedRows {
  private static final int PORTION_BYTES = 4 << 20;

  private PackedRows() {}

  /**
   * Sends rows with equal hashes, which are their last field, to one partition. That field arrives
   * as zero, since a hash does not compress and is cheap to compute again.
   */
  static JavaRDD<InternalRow> shuffle(JavaRDD<InternalRow> rows, int hashAt, int partitions) {
    return Shuffles.send(
            rows.mapPartitionsToPair(
                all -> new PortionIterator<>(all, rest -> pack(rest, hashAt, partitions))),
            partitions)
        .flatMap(pack -> unpack(pack, hashAt + 1));
  }

  /** Each row follows its length, which takes a whole word so that the row stays aligned. */
  private static Iterator<Tuple2<Integer, byte[]>> pack(
      Iterator<InternalRow> rows, int hashAt, int partitions) {
    ShuffleBuffers buffers = new ShuffleBuffers(partitions, PORTION_BYTES);
    for (long taken = 0; taken < PORTION_BYTES && rows.hasNext(); ) {
      UnsafeRow row = (UnsafeRow) rows.next();
      int to = (int) (((row.getLong(hashAt) >>> Integer.SIZE) * partitions) >>> Integer.SIZE);
      int size = Long.BYTES + row.getSizeInBytes();
      ByteBuffer pack = buffers.withRoom(to, size).putLong(row.getSizeInBytes());
      int fields = pack.position() + UnsafeRow.calculateBitSetWidthInBytes(hashAt + 1);
      row.writeTo(pack);
      pack.putLong(fields + hashAt * Long.BYTES, 0);
      taken += size;
    }
    return buffers.records();
  }

  private static Iterator<InternalRow> unpack(byte[] pack, int fields) {
    ByteBuffer rest = ShuffleBuffers.wrap(pack);
    UnsafeRow row = new UnsafeRow(fields);
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return rest.hasRemaining();
      }

      @Override
      public InternalRow next() {
        int size = (int) rest.getLong();
        row.pointTo(pack, (long) Platform.BYTE_ARRAY_OFFSET + rest.position(), size);
        rest.position(rest.position() + size);
        return row;
      }
    };
  }
}
