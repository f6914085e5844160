package io.bloomfold.spark.internal.dedup;

import io.bloomfold.spark.internal.shuffle.ShuffleBuffers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import scala.Tuple2;

/**
 * Packs one partition's suspects for their comparing tasks. The rows of a frequent key are compared
 * here, since they would all go to one task, and at most their positions travel. Those go to the
 * key's task too, so that it has all news of a key from one attempt of this task.
 */
final class SuspectSender {
  private static final int PORTION_BYTES = 4 << 20;

  /** How many recent hashes are remembered, to notice a frequent key. */
  private static final int RECENT = 1 << 14;

  /** Where most keys repeat, the first ones are taken to be frequent, up to this size. */
  private static final int FEW_KEYS_BYTES = 1 << 18;

  private final int alwaysHeld;
  private final int tasks;
  private final ShuffleBuffers packs;
  private final Survivors frequent;
  private final long[] recent = new long[RECENT];
  private final Map<Integer, LongStream.Builder> lost = new HashMap<>();
  private final LongConsumer atEnd;
  private long count;

  /** Tells {@code atEnd} how many rows the partition had. */
  SuspectSender(RowLayout layout, int tasks, boolean namesWinners, LongConsumer atEnd) {
    this.alwaysHeld = namesWinners ? FEW_KEYS_BYTES : 0;
    this.atEnd = atEnd;
    this.tasks = tasks;
    this.packs = new ShuffleBuffers(tasks, PORTION_BYTES);
    this.frequent = new Survivors(layout, namesWinners ? loser -> {} : this::lose);
  }

  /** Sends a portion. Only the rows of frequent keys are copied. */
  Iterator<Tuple2<Integer, Object>> send(Iterator<InternalRow> rows) {
    for (long taken = 0; taken < PORTION_BYTES && rows.hasNext(); count++) {
      UnsafeRow row = (UnsafeRow) rows.next();
      taken += PackedRows.bytes(row);
      long hash = row.getLong(RowLayout.HASH);
      int slot = (int) hash & (RECENT - 1);
      boolean isFrequent = recent[slot] == hash || frequent.bytes() < alwaysHeld;
      if (!isFrequent || !frequent.offer(row)) {
        recent[slot] = hash;
        pack(row);
      }
    }
    if (frequent.bytes() > PORTION_BYTES || !rows.hasNext()) {
      frequent.settle(this::pack);
    }
    List<Tuple2<Integer, Object>> records = new ArrayList<>();
    packs.records().forEachRemaining(pack -> records.add(new Tuple2<>(pack._1(), pack._2())));
    lost.forEach((task, positions) -> records.add(new Tuple2<>(task, positions.build().toArray())));
    lost.clear();
    if (!rows.hasNext()) {
      atEnd.accept(count);
    }
    return records.iterator();
  }

  private void pack(UnsafeRow row) {
    PackedRows.put(row, packs.withRoom(taskOf(row), PackedRows.bytes(row)));
  }

  private void lose(UnsafeRow row) {
    lost.computeIfAbsent(taskOf(row), first -> LongStream.builder())
        .add(row.getLong(RowLayout.POSITION));
  }

  private int taskOf(UnsafeRow row) {
    return (int) (((row.getLong(RowLayout.HASH) >>> Integer.SIZE) * tasks) >>> Integer.SIZE);
  }
}
