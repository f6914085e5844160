package io.bloomfold.cli.internal.local;

import io.bloomfold.cli.internal.tables.LocalTable;
import io.bloomfold.hadoop.internal.files.Parallel;
import io.bloomfold.hadoop.internal.state.StateBatch;
import io.bloomfold.hadoop.internal.state.keys.HashRange;
import io.bloomfold.hadoop.internal.state.keys.KeyTable;
import io.bloomfold.spark.UrlRules;
import java.io.IOException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Decides which rows of a table to drop, in two reads of its keys, and writes the others in a
 * third. A row is dropped only for an equal key, so no filter can lose one.
 */
public final class LocalDedup {
  private static final int BATCH = 256;

  /** Enough shards that threads seldom wait for one. */
  private static final int SHARDS_PER_CORE = 32;

  /** What a key takes in a table, besides its bytes. */
  private static final int KEY_OVERHEAD = 48;

  final LocalTable table;
  final @Nullable UrlRules rules;
  final Machine machine;
  private List<StateBatch.Totals> counted = List.of();
  private DroppedRows dropped = new DroppedRows(counted);

  /**
   * What became of a table's rows.
   *
   * @param compared those whose keys had to be compared
   */
  public record Result(StateBatch.Totals totals, long compared) {}

  public LocalDedup(LocalTable table, @Nullable UrlRules rules, Machine machine) {
    this.table = table;
    this.rules = rules;
    this.machine = machine;
  }

  /**
   * Keeps the first row of each key. The first read finds the hashes that repeat, and the second
   * compares only their keys.
   */
  public Result keepFirsts() throws IOException {
    RepeatFilter filter = new RepeatFilter(table.estimateRows(), machine.heapBytes() * 55 / 100);
    StateBatch.Totals totals =
        count(
            task ->
                new KeyReader.Sink() {
                  private final long[] hashes = new long[BATCH + 1];
                  private int size;

                  @Override
                  public void accept(long row, long hash, byte[] bytes, int start, int length) {
                    hashes[size++] = hash;
                    if (size == BATCH) {
                      finish();
                    }
                  }

                  @Override
                  public void finish() {
                    filter.add(hashes, size);
                    size = 0;
                  }
                });
    long keyBytes =
        filter.finish(totals.rows())
            * (totals.keyBytes() / Math.max(1, totals.rows()) + KEY_OVERHEAD);
    int bits =
        HashRange.bitsFor(
            Math.max(
                keyBytes / machine.taskBytes(),
                Math.min(keyBytes >> 16, (long) SHARDS_PER_CORE * machine.cores())));
    try (KeyShards shards = new KeyShards(bits, machine)) {
      collect(shards, filter::mayRepeat, -1L, true);
      long compared = dropped.count();
      Parallel.map(
          IntStream.range(0, 1 << bits).boxed().toList(),
          machine.cores(),
          shard -> {
            KeyTable keys = shards.take(shard);
            for (int key = 0; key < keys.size(); key++) {
              dropped.keep(keys.origin(key));
            }
            return keys.size();
          });
      return new Result(totals, compared);
    }
  }

  /** Writes the rows that were kept as a draft's parts, and returns their number. */
  public long write(Path draft, boolean printed) throws IOException {
    long written = table.write(dropped, draft, printed, machine.cores());
    if (written != counted.stream().mapToLong(StateBatch.Totals::rows).sum() - dropped.count()) {
      throw DroppedRows.inputChanged();
    }
    return written;
  }

  /** Makes the first read. */
  StateBatch.Totals count(IntFunction<KeyReader.Sink> sinks) throws IOException {
    counted = KeyReader.over(table, rules, machine.cores(), sinks);
    StateBatch.Totals all =
        counted.stream().reduce(new StateBatch.Totals(0, 0, 0, 0, 0, 0), StateBatch.Totals::plus);
    table.schema().requireRows(all.rows());
    return all;
  }

  /**
   * Makes the second read, which drops the rows with some hashes and gives their keys to shards.
   *
   * @param hashMask the bits of a hash that count
   * @param withBytes whether keys with one hash are told apart
   */
  void collect(KeyShards shards, LongPredicate wanted, long hashMask, boolean withBytes)
      throws IOException {
    DroppedRows rows = new DroppedRows(counted);
    IntFunction<KeyReader.Sink> dropping =
        task ->
            new KeyReader.Sink() {
              private final KeyShards.Writer writer = shards.new Writer();

              @Override
              public void accept(long row, long hash, byte[] bytes, int start, int length)
                  throws IOException {
                writer.add(
                    hash & hashMask, rows.drop(task, row), bytes, start, withBytes ? length : 0);
              }

              @Override
              public void finish() throws IOException {
                writer.flush();
              }
            };
    List<StateBatch.Totals> again =
        KeyReader.over(
            table, rules, machine.cores(), task -> new SuspectBuffer(wanted, dropping.apply(task)));
    if (!again.equals(counted)) {
      throw DroppedRows.inputChanged();
    }
    dropped = rows;
  }

  /** Drops the rows without a key too, in one more read. */
  void dropKeyless() throws IOException {
    Parallel.map(
        table.tasks(),
        machine.cores(),
        task -> {
          long[] rows = {0};
          table.readKeys(
              task,
              (bytes, start, length) -> {
                long row = rows[0]++;
                KeyReader.stopIfInterrupted(row);
                if (length == 0) {
                  dropped.drop(task, row);
                }
              });
          return rows[0];
        });
  }

  void keep(long origin) {
    dropped.keep(origin);
  }
}
