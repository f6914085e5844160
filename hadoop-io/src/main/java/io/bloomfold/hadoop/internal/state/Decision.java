package io.bloomfold.hadoop.internal.state;

import io.bloomfold.hadoop.internal.state.keys.HashRange;
import io.bloomfold.hadoop.internal.state.keys.StateFiles;
import io.bloomfold.hadoop.internal.state.model.Run;
import io.bloomfold.hadoop.internal.state.model.Segment;
import io.bloomfold.hadoop.internal.state.model.State;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * One job on a batch's keys, and what it wrote.
 *
 * @param state the one that the keys were looked up in
 */
record Decision(State state, StateBatch.Totals totals, ShardReport report, Segment written) {
  /** Fewer keys than this are not worth a task of their own. */
  private static final long LEAST_TASK_KEYS = 25_000;

  /** What a key takes in a task, besides its bytes. */
  private static final int KEY_OVERHEAD = 64;

  /** About the most files that one task is told of, and whose pages its executor comes to hold. */
  private static final int TASK_FILES = 128;

  /**
   * Runs the job.
   *
   * @param name for the segment, if the action writes one
   */
  static Decision of(
      State state,
      StateBatch batch,
      StateBatch.Totals totals,
      ShardTask.Action action,
      int run,
      String name,
      Engine engine,
      StateFiles files)
      throws IOException {
    long keys = totals.rows() - totals.keyless();
    long forMemory = (totals.keyBytes() + keys * KEY_OVERHEAD) / engine.taskBytes() + 1;
    long forSpeed = Math.min(engine.parallelism(), keys / LEAST_TASK_KEYS);
    long forHistory = Math.min(keys, state.files().size() / TASK_FILES);
    int bits = HashRange.bitsFor(Math.max(forMemory, Math.max(forSpeed, forHistory)));
    Segment.Span span =
        new Segment.Span(state.expiry().time(), run, action == ShardTask.Action.RECORD ? run : 0);
    Segment empty = Segment.empty(name, bits, span, keys, state.keys().entries() + keys);
    List<ShardTask> tasks = new ArrayList<>();
    for (HashRange range : new HashRange(0, 0).at(bits)) {
      StateLookup lookup = StateLookup.of(state, range);
      tasks.add(new ShardTask(range, action, run, lookup, name, empty.filterBits()));
    }
    ShardReport report = batch.decide(tasks, files);
    return new Decision(state, totals, report, report.addTo(empty, files));
  }

  /** Returns the counts. Rows without a key that are not output count as duplicates. */
  Run.Counts counts(boolean withKeyless) throws IOException {
    long fresh = report.chosenKeys();
    if (state.lossRate(fresh) > state.settings().fpp()) {
      throw new IOException(
          "a rate of %s is impossible for %s keys with a %s-bit hash; use a higher rate, or exact mode"
              .formatted(
                  state.settings().fpp(),
                  state.keys().entries() + fresh,
                  state.settings().hashBits()));
    }
    // Keys of one batch can collide too, and half of the batch comes before a key on average.
    double rate = state.lossRate(fresh / 2);
    return new Run.Counts(
        totals.rows(),
        fresh,
        report.distinctKeys() - fresh,
        withKeyless ? totals.keyless() : 0,
        totals.unparsed(),
        fresh * rate / (1 - rate));
  }

  /** Returns the state with what was written, after the compaction that this pays for. */
  State compacted(Compaction compaction) throws IOException {
    return state.with(compaction.advance(state, written.weight()).plus(written));
  }
}
