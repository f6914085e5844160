package io.bloomfold.cli.internal.local;

import static java.util.Objects.requireNonNull;

import io.bloomfold.KeyType;
import io.bloomfold.hadoop.internal.files.Parallel;
import io.bloomfold.hadoop.internal.state.KeyRules;
import io.bloomfold.hadoop.internal.state.ShardReport;
import io.bloomfold.hadoop.internal.state.ShardTask;
import io.bloomfold.hadoop.internal.state.StateBatch;
import io.bloomfold.hadoop.internal.state.StateMode;
import io.bloomfold.hadoop.internal.state.keys.StateFiles;
import io.bloomfold.hadoop.internal.state.model.Settings;
import io.bloomfold.internal.Access;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A local table as the batch of a run on a state. It stores the keys that a run on Spark would. */
public final class LocalBatch implements StateBatch {
  private final LocalDedup dedup;
  private final StateMode mode;
  private @Nullable Settings settings;

  /** Leaves the dedup to write the rows that were chosen, and those without a key. */
  public LocalBatch(LocalDedup dedup, StateMode mode) {
    this.dedup = dedup;
    this.mode = mode;
  }

  @Override
  public KeyRules rules() {
    return new KeyRules(mode, dedup.rules == null ? Settings.NO_RULES : dedup.rules.name());
  }

  @Override
  public KeyType keyType() {
    List<KeyType> columns = dedup.table.keyTypes();
    return columns.size() == 1 ? columns.get(0) : Access.get().composite(columns);
  }

  @Override
  public List<String> keyNames() {
    return dedup.table.keyNames();
  }

  @Override
  public Totals read(Settings settings) throws IOException {
    this.settings = settings;
    Totals all = dedup.count(task -> (row, hash, bytes, start, length) -> {});
    return new Totals(
        all.rows(),
        all.keyless(),
        all.unparsed(),
        settings.exact() ? all.keyBytes() : 0,
        all.content(),
        all.keylessContent());
  }

  @Override
  public ShardReport decide(List<ShardTask> tasks, StateFiles files) throws IOException {
    Settings read = requireNonNull(settings);
    try (KeyShards shards = new KeyShards(tasks.get(0).range().bits(), dedup.machine)) {
      dedup.collect(shards, hash -> true, read.hashMask(), read.exact());
      return ShardReport.sum(
          Parallel.map(
              tasks,
              dedup.machine.cores(),
              task ->
                  task.run(
                      shards.take(task.range().index()), dedup::keep, files.root(), files.conf())));
    }
  }

  @Override
  public void dropKeyless() throws IOException {
    dedup.dropKeyless();
  }

  @Override
  public void close() {}
}
