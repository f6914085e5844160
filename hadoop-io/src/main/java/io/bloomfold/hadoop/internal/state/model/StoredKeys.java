package io.bloomfold.hadoop.internal.state.model;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The keys of a state.
 *
 * @param segments oldest first; of a key's entries, that in the newest decides
 * @param forgottenRuns whose entries may still be in the files
 */
public record StoredKeys(
    List<Segment> segments,
    List<Merge> merges,
    List<OldFilter> oldFilters,
    Set<Integer> forgottenRuns) {
  public static final StoredKeys EMPTY = new StoredKeys(List.of(), List.of(), List.of(), Set.of());

  public long entries() {
    return segments.stream().mapToLong(Segment::entries).sum();
  }

  public StoredKeys with(List<Segment> newSegments, List<Merge> newMerges) {
    return new StoredKeys(newSegments, newMerges, oldFilters, forgottenRuns);
  }

  public StoredKeys plus(Segment newest) {
    return newest.entries() == 0
        ? this
        : with(Stream.concat(segments.stream(), Stream.of(newest)).toList(), merges);
  }

  /** Drops what has wholly expired. */
  public StoredKeys after(int horizon) {
    return new StoredKeys(
            segments,
            merges,
            oldFilters.stream().filter(old -> old.lastRun() > horizon).toList(),
            forgottenRuns)
        .keeping(segment -> segment.span().lastRun() > horizon);
  }

  public StoredKeys without(int run) {
    Set<Integer> forgotten = new TreeSet<>(forgottenRuns);
    forgotten.add(run);
    return new StoredKeys(segments, merges, oldFilters, forgotten)
        .keeping(segment -> segment.span().onlyRun() != run);
  }

  /** A merge that loses an input is given up. */
  private StoredKeys keeping(Predicate<Segment> needed) {
    List<Segment> kept = segments.stream().filter(needed).toList();
    List<String> names = kept.stream().map(Segment::name).toList();
    return with(kept, merges.stream().filter(merge -> names.containsAll(merge.inputs())).toList());
  }
}
