package io.bloomfold.spark.internal.state;

import io.bloomfold.hadoop.internal.state.State;
import io.bloomfold.hadoop.internal.state.StateStore;
import io.bloomfold.hadoop.internal.state.Transaction;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Makes a state's filter anew from its keys, as one filter stage, and may rewrite those as one set.
 */
public final class Rebuild {
  private Rebuild() {}

  /**
   * Merges the key files, and drops forgotten keys. An approximate state only loses stray files.
   */
  public static State compact(SparkContext context, StateStore store) throws IOException {
    return Transaction.on(
        store,
        transaction -> {
          if (transaction.state().settings().exact()) {
            return fromKeys(context, store, transaction, true);
          }
          transaction.requirePresent(transaction.state().filterFiles());
          return transaction.commit(transaction.state());
        });
  }

  /** Replaces the filter, which is not read and may be damaged. */
  public static State filter(SparkContext context, StateStore store) throws IOException {
    return Transaction.on(store, transaction -> fromKeys(context, store, transaction, false));
  }

  private static State fromKeys(
      SparkContext context, StateStore store, Transaction transaction, boolean rewriteKeys)
      throws IOException {
    State state = transaction.state();
    if (!state.settings().exact()) {
      throw new IOException(
          store.name() + " is approximate, so it has no keys to rebuild its filter from");
    }
    transaction.requirePresent(state.keyFiles());
    Layout layout =
        Layout.of(
            context,
            state.settings(),
            List.of(),
            state.keySets().stream().mapToLong(State.KeySet::keys).sum(),
            state.keySets().stream().mapToLong(State.KeySet::keyBytes).sum());
    ShardJob job = ShardJob.of(context, store, transaction.directory(), state, layout);
    List<Integer> tasks = IntStream.range(0, 1 << layout.bits()).boxed().toList();
    ShardReport report =
        ShardReport.sum(
            JavaSparkContext.fromSparkContext(context)
                .parallelize(tasks, tasks.size())
                .map(index -> job.rebuild(index, rewriteKeys))
                .collect());
    List<Integer> runs = state.runIds().stream().sorted().toList();
    return transaction.commit(
        state.with(
            report.stages(layout), rewriteKeys ? report.keySets(layout, runs) : state.keySets()));
  }
}
