package io.bloomfold.cli;

import io.bloomfold.cli.internal.local.LocalBatch;
import io.bloomfold.cli.internal.local.LocalDedup;
import io.bloomfold.cli.internal.local.Machine;
import io.bloomfold.cli.internal.tables.InputTable;
import io.bloomfold.hadoop.internal.files.Output;
import io.bloomfold.hadoop.internal.state.DirectoryTable;
import io.bloomfold.hadoop.internal.state.Engine;
import io.bloomfold.hadoop.internal.state.StateBatch;
import io.bloomfold.hadoop.internal.state.StateRun;
import io.bloomfold.hadoop.internal.state.store.DirectoryStore;
import java.io.IOException;
import org.apache.hadoop.fs.Path;

/** Dedup of local files by this JVM alone. */
record DedupHere(
    InputTable table, KeyOptions key, OutputOptions output, Machine machine, Console console)
    implements DedupJob {
  @Override
  public Output destination() throws IOException {
    return output.unopened(console, table).closedByCaller();
  }

  @Override
  public Distinct distinct(Path draft) throws IOException {
    LocalDedup dedup = dedup(false);
    LocalDedup.Result result = dedup.keepFirsts();
    StateBatch.Totals in = result.totals();
    long out = dedup.write(draft, output.isStandard());
    long skipped = in.rows() - in.keyless() - result.compared();
    return new Distinct(in.rows(), out, in.keyless(), in.unparsed(), skipped);
  }

  @Override
  public long ask(String state, StateOptions kept, Path draft) throws IOException {
    LocalDedup dedup = dedup(true);
    run(state, kept, dedup).ask();
    return dedup.write(draft, output.isStandard());
  }

  @Override
  public Recorded newRows(String state, StateOptions kept, Delivery delivery) throws IOException {
    LocalDedup dedup = dedup(true);
    StateRun run = run(state, kept, dedup);
    StateRun.Result result;
    if (delivery == Delivery.APPEND_FILES) {
      DirectoryTable.Writer writer = (decided, draft) -> dedup.write(draft, false);
      result =
          run.append(
              new DirectoryTable(output.target(table), table.input().conf(), writer),
              keys -> run.options().batchId());
    } else {
      Output written = destination();
      result = run.publish(written, decided -> dedup.write(written.draft(), output.isStandard()));
    }
    return new Recorded(
        result.run().id(), result.finishedEarlier(), result.run().counts(), result.run().traffic());
  }

  private LocalDedup dedup(boolean forState) throws IOException {
    return new LocalDedup(key.local(table, forState, machine.cores()), key.rules(), machine);
  }

  private StateRun run(String state, StateOptions kept, LocalDedup dedup) throws IOException {
    return new StateRun(
        DirectoryStore.at(state, table.input().conf()),
        Engine.local(),
        new LocalBatch(dedup, kept.mode()),
        kept.forRun(console));
  }
}
