package io.bloomfold.spark.internal.state;

import io.bloomfold.Shape;
import io.bloomfold.internal.sizing.RateModel;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a dedup state holds. A manifest is this as JSON, so every name here is part of the stored
 * format. Filters and keys are cut into shards by the top bits of a key's hash.
 *
 * @param runs those that have not been forgotten
 * @param stages a key may have been seen if any has it; only the last takes keys
 * @param keySets empty in approximate mode
 */
public record State(
    Settings settings, int nextRun, List<Run> runs, List<Stage> stages, List<KeySet> keySets)
    implements Serializable {

  /**
   * An immutable file.
   *
   * @param file its path within the state
   * @param checksum the CRC-32C of a whole filter, or of a key file's index
   */
  public record Part(String file, long bytes, int checksum) implements Serializable {}

  /**
   * A plain filter for each of 2^bits shards. One that has no part is empty.
   *
   * @param blocks of each shard's filter
   */
  public record Stage(
      int bits, long capacity, long blocks, int rounds, long keys, Map<Integer, Part> shards)
      implements Serializable {
    public Shape shardShape() {
      return Shape.ofBlocks(capacity >> bits, blocks, rounds);
    }

    public long sizeInBytes() {
      return shardShape().sizeInBytes() << bits;
    }
  }

  /**
   * The keys of some runs, in a key file for each of 2^bits shards.
   *
   * @param keyBytes the length of all keys together
   */
  public record KeySet(
      int bits, List<Integer> runs, long keys, long keyBytes, Map<Integer, Part> shards)
      implements Serializable {}

  /**
   * One finished run.
   *
   * @param token also in the output, which shows that it was published
   * @param batch a digest of the input's keys, in any order
   */
  public record Run(int id, String token, String time, String output, String batch, Counts counts)
      implements Serializable {}

  /**
   * What became of a run's rows. Those without a key are output too, beside the new ones.
   *
   * @param expectedLost the new keys that an approximate run is likely to have taken for seen
   */
  public record Counts(
      long rows, long newRows, long seenBefore, long keyless, long unparsed, double expectedLost)
      implements Serializable {}

  public static State empty(Settings settings) {
    return new State(settings, 1, List.of(), List.of(), List.of());
  }

  public static long bytes(List<Part> parts) {
    return parts.stream().mapToLong(Part::bytes).sum();
  }

  public State with(List<Stage> newStages, List<KeySet> newKeySets) {
    return new State(settings, nextRun, runs, newStages, newKeySets);
  }

  public State withRun(Run run) {
    return new State(
        settings,
        nextRun + 1,
        Stream.concat(runs.stream(), Stream.of(run)).toList(),
        stages,
        keySets);
  }

  /** Drops a run. Its keys in a compacted set stay until the next compaction, and are ignored. */
  State without(int run) {
    List<Run> rest = runs.stream().filter(other -> other.id != run).toList();
    List<KeySet> needed =
        keySets.stream()
            .filter(set -> rest.stream().anyMatch(other -> set.runs.contains(other.id)))
            .toList();
    return new State(settings, nextRun, rest, stages, needed);
  }

  public Set<Integer> runIds() {
    return runs.stream().map(Run::id).collect(Collectors.toSet());
  }

  /** Returns the key files that may hold keys of a range, each with the range that it covers. */
  public List<Map.Entry<HashRange, Part>> keyPartsIn(HashRange range) {
    List<Map.Entry<HashRange, Part>> found = new ArrayList<>();
    for (KeySet set : keySets) {
      for (HashRange shard : range.at(set.bits)) {
        Part part = set.shards.get(shard.index());
        if (part != null) {
          found.add(Map.entry(shard, part));
        }
      }
    }
    return found;
  }

  public List<Part> filterParts() {
    return stages.stream().flatMap(stage -> stage.shards.values().stream()).toList();
  }

  public List<Part> keyParts() {
    return keySets.stream().flatMap(set -> set.shards.values().stream()).toList();
  }

  /** Returns the chance that the filter reports a new key, by the stages' counts. */
  public double expectedFpp() {
    return stages.stream()
        .mapToDouble(
            stage ->
                RateModel.promisedRate((stage.keys >> stage.bits) + 1, stage.blocks, stage.rounds)
                    + RateModel.collisionRate(stage.keys))
        .sum();
  }
}
