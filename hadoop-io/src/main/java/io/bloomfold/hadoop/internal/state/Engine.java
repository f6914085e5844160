package io.bloomfold.hadoop.internal.state;

import io.bloomfold.hadoop.internal.files.Parallel;
import io.bloomfold.hadoop.internal.state.keys.StateFiles;
import java.io.IOException;
import java.util.List;

/** Runs the tasks of a state's jobs. */
public interface Engine {
  /** Returns how many tasks run at once. */
  int parallelism();

  /** Returns how many bytes of keys a task may hold. */
  long taskBytes();

  /** Runs merge tasks, and returns the sum of their reports. */
  ShardReport merge(List<MergeTask> tasks, StateFiles files) throws IOException;

  /** Returns an engine that uses this JVM's cores. */
  static Engine local() {
    return new Engine() {
      @Override
      public int parallelism() {
        return Runtime.getRuntime().availableProcessors();
      }

      @Override
      public long taskBytes() {
        return Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 12 / parallelism());
      }

      @Override
      public ShardReport merge(List<MergeTask> tasks, StateFiles files) throws IOException {
        return ShardReport.sum(
            Parallel.map(tasks, parallelism(), task -> task.run(files.root(), files.conf())));
      }
    };
  }
}
