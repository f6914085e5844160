package io.bloomfold.hadoop.internal.state.model;

import io.bloomfold.hadoop.internal.state.keys.StoredFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.util.functional.FunctionRaisingIOE;

/** One version of a dedup state. */
public record State(Settings settings, Expiry expiry, RunLog runs, StoredKeys keys) {
  public static State empty(Settings settings) {
    return new State(settings, Expiry.NEVER, RunLog.EMPTY, StoredKeys.EMPTY);
  }

  /** Returns whether a run has ever committed, which is what fixes the settings. */
  public boolean hasSettings() {
    return runs.next() > 1;
  }

  public State with(RunLog newRuns) {
    return new State(settings, expiry, newRuns, keys);
  }

  public State with(StoredKeys newKeys) {
    return new State(settings, expiry, runs, newKeys);
  }

  /** Also drops what has expired. */
  public State with(Expiry later) {
    return new State(settings, later, runs.after(later.horizon()), keys.after(later.horizon()));
  }

  /** Returns the same with each segment and each merge's output replaced. */
  public State withEachSegment(FunctionRaisingIOE<Segment, Segment> change) throws IOException {
    List<Segment> segments = new ArrayList<>();
    for (Segment segment : keys.segments()) {
      segments.add(change.apply(segment));
    }
    List<Merge> merges = new ArrayList<>();
    for (Merge merge : keys.merges()) {
      merges.add(
          new Merge(merge.inputs(), change.apply(merge.output()), merge.done(), merge.credit()));
    }
    return with(keys.with(segments, merges));
  }

  public Liveness liveness() {
    return new Liveness(expiry.horizon(), keys.forgottenRuns());
  }

  /** Returns every file but the manifest. */
  public List<StoredFile> files() {
    List<StoredFile> files = new ArrayList<>();
    List<Segment> segments = new ArrayList<>(keys.segments());
    keys.merges().forEach(merge -> segments.add(merge.output()));
    for (Segment segment : segments) {
      files.addAll(segment.shards().values());
      Optional.ofNullable(segment.list()).ifPresent(files::add);
    }
    keys.oldFilters().forEach(old -> files.addAll(old.shards().values()));
    runs.archives().forEach(archive -> files.add(archive.file()));
    return files;
  }

  public long bytes() {
    return files().stream().mapToLong(StoredFile::bytes).sum();
  }

  /** Returns the chance that a new key is taken for seen, once so many more have been added. */
  public double lossRate(long moreKeys) {
    return settings.exact()
        ? 0
        : keys.oldFilters().stream().mapToDouble(OldFilter::rate).sum()
            + Math.scalb((double) keys.entries() + moreKeys, -settings.hashBits());
  }
}
