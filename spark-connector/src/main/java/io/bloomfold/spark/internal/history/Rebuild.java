package io.bloomfold.spark.internal.history;

import io.bloomfold.spark.internal.state.State;
import io.bloomfold.spark.internal.state.StateDirectory;
import io.bloomfold.spark.internal.state.Transaction;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;

/** Makes a state's filter anew from its keys, as one stage, and may rewrite those as one set. */
public final class Rebuild {
  private Rebuild() {}

  /**
   * Merges the key files, and drops forgotten keys. An approximate state only loses stray files.
   */
  public static State compact(SparkContext context, StateDirectory directory) throws IOException {
    return Transaction.run(
        directory,
        null,
        transaction -> {
          if (transaction.state().settings().exact()) {
            return fromKeys(context, directory, transaction, true);
          }
          transaction.requirePresent(transaction.state().filterParts());
          return transaction.commit(transaction.state());
        });
  }

  /** Replaces the filter, which is not read and may be damaged. */
  public static State filter(SparkContext context, StateDirectory directory) throws IOException {
    return Transaction.run(
        directory, null, transaction -> fromKeys(context, directory, transaction, false));
  }

  private static State fromKeys(
      SparkContext context, StateDirectory directory, Transaction transaction, boolean rewriteKeys)
      throws IOException {
    State state = transaction.state();
    if (!state.settings().exact()) {
      throw new IOException(
          directory.name() + " is approximate, so it has no keys to rebuild its filter from");
    }
    transaction.requirePresent(state.keyParts());
    Layout layout =
        Layout.of(
            context,
            state.settings(),
            List.of(),
            state.keySets().stream().mapToLong(State.KeySet::keys).sum(),
            state.keySets().stream().mapToLong(State.KeySet::keyBytes).sum());
    ShardJob job = ShardJob.of(context, directory, transaction, layout);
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
