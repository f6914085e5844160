package io.bloomfold.hadoop.internal.state;

import io.bloomfold.hadoop.internal.state.keys.StateFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Runs one task at a time, and with so little memory that a few keys make many files. */
record SmallEngine(long taskBytes) implements Engine {
  @Override
  public int parallelism() {
    return 1;
  }

  @Override
  public ShardReport merge(List<MergeTask> tasks, StateFiles files) throws IOException {
    List<ShardReport> reports = new ArrayList<>();
    for (MergeTask task : tasks) {
      reports.add(task.run(files.root(), files.conf()));
    }
    return ShardReport.sum(reports);
  }
}
