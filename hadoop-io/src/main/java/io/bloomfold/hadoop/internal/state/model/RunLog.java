package io.bloomfold.hadoop.internal.state.model;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.bloomfold.hadoop.internal.state.keys.StoredFile;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The runs that have not been forgotten, oldest first: the latest here, and the rest in files.
 *
 * @param next the number of the next run
 * @param unfinished a run that is recorded, and whose rows its table may still lack
 */
public record RunLog(
    int next,
    List<Archive> archives,
    List<Run> recent,
    @JsonSetter(nulls = Nulls.SET) @Nullable Run unfinished) {
  public static final RunLog EMPTY = new RunLog(1, List.of(), List.of(), null);

  /** A file of runs, with the times of its first and last. */
  public record Archive(StoredFile file, int runs, int lastRun, long firstTime, long lastTime) {}

  public Run last() {
    return recent.get(recent.size() - 1);
  }

  public RunLog withLastUnfinished() {
    return new RunLog(next, archives, recent, last());
  }

  /** Replaces the unfinished run, which is always the last of the recent ones. */
  public RunLog finishedAs(Run run) {
    return new RunLog(
        next,
        archives,
        Stream.concat(recent.stream().limit(recent.size() - 1L), Stream.of(run)).toList(),
        null);
  }

  /** Drops the runs that have expired, as far as that needs no file to be rewritten. */
  public RunLog after(int horizon) {
    return new RunLog(
        next,
        archives.stream().filter(archive -> archive.lastRun > horizon).toList(),
        recent.stream().filter(run -> run.id() > horizon).toList(),
        unfinished);
  }
}
