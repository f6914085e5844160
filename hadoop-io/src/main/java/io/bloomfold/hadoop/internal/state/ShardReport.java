package io.bloomfold.hadoop.internal.state;

import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.state.keys.HashRange;
import io.bloomfold.hadoop.internal.state.keys.KeyFileWriter;
import io.bloomfold.hadoop.internal.state.keys.StateFiles;
import io.bloomfold.hadoop.internal.state.keys.StoredFile;
import io.bloomfold.hadoop.internal.state.keys.Traffic;
import io.bloomfold.hadoop.internal.state.model.Segment;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What tasks wrote and counted.
 *
 * @param files the new key files, by their range
 * @param entries in those files
 * @param distinctKeys of a batch
 * @param chosenKeys those of them that the job was after
 */
public record ShardReport(
    Map<Integer, StoredFile> files,
    long entries,
    long keyBytes,
    long distinctKeys,
    long chosenKeys,
    Traffic traffic) {
  public static ShardReport sum(List<ShardReport> reports) {
    Map<Integer, StoredFile> files = new HashMap<>();
    reports.forEach(report -> files.putAll(report.files));
    return new ShardReport(
        files,
        reports.stream().mapToLong(ShardReport::entries).sum(),
        reports.stream().mapToLong(ShardReport::keyBytes).sum(),
        reports.stream().mapToLong(ShardReport::distinctKeys).sum(),
        reports.stream().mapToLong(ShardReport::chosenKeys).sum(),
        reports.stream().map(ShardReport::traffic).reduce(Traffic.NONE, Traffic::plus));
  }

  /** Completes a task's file, and reports it. */
  static ShardReport of(
      KeyFileWriter writer, HashRange range, long distinctKeys, long chosenKeys, StateFiles used)
      throws IOException {
    Map<Integer, StoredFile> files =
        writer.finish().map(file -> Map.of(range.index(), file)).orElse(Map.of());
    return new ShardReport(
        files, writer.entries(), writer.keyBytes(), distinctKeys, chosenKeys, used.traffic());
  }

  /** Returns a segment with this report's files, and counts its traffic. */
  Segment addTo(Segment segment, StateFiles driver) throws IOException {
    driver.count(traffic);
    if (Locations.isLocal(driver.root())) {
      // An executor with a disk of its own would have written where the driver cannot see.
      driver.requirePresent(List.copyOf(files.values()));
    }
    return segment.plus(files, entries, keyBytes);
  }
}
