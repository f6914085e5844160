package io.bloomfold.hadoop.internal.state;

import io.bloomfold.Shape;
import io.bloomfold.internal.sizing.RateModel;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a dedup state holds. Filters and keys are cut into shards by the top bits of a key's hash.
 *
 * @param runs those that have not been forgotten
 * @param stages the filter's stages. A key may have been seen if any has it; only the last takes
 *     keys
 * @param keySets empty in approximate mode
 */
public record State(
    Settings settings, int nextRun, List<Run> runs, List<FilterStage> stages, List<KeySet> keySets)
    implements Serializable {

  /**
   * An immutable file.
   *
   * @param file its path within the state
   * @param checksum the CRC-32C of a whole filter, or of a key file's index
   */
  public record ShardFile(String file, long bytes, int checksum) implements Serializable {}

  /**
   * A plain filter for each of 2^bits shards. A shard that has no file is empty.
   *
   * @param blocks of each shard's filter
   */
  public record FilterStage(
      int bits, long capacity, long blocks, int rounds, long keys, Map<Integer, ShardFile> shards)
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
      int bits, List<Integer> runs, long keys, long keyBytes, Map<Integer, ShardFile> shards)
      implements Serializable {}

  /**
   * One finished run.
   *
   * @param token is also in the output, and so tells which run wrote that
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

  public static long bytes(List<ShardFile> files) {
    return files.stream().mapToLong(ShardFile::bytes).sum();
  }

  public State with(List<FilterStage> newStages, List<KeySet> newKeySets) {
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
  State without(int run, String name) throws IOException {
    if (!settings.exact()) {
      throw new IOException(name + " is approximate, so it has no keys to forget");
    } else if (!runIds().contains(run)) {
      throw new IOException(
          "%s has no run %s; \"bloomfold state show\" lists its runs".formatted(name, run));
    }
    List<Run> rest = runs.stream().filter(other -> other.id != run).toList();
    List<KeySet> needed =
        keySets.stream()
            .filter(set -> rest.stream().anyMatch(other -> set.runs.contains(other.id)))
            .toList();
    return new State(settings, nextRun, rest, stages, needed);
  }

  /** Returns whether a run has ever committed, which is what fixes the settings. */
  public boolean hasSettings() {
    return nextRun > 1;
  }

  public Run lastRun() {
    return runs.get(runs.size() - 1);
  }

  public Optional<Run> run(String token) {
    return runs.stream().filter(run -> run.token.equals(token)).findAny();
  }

  public List<ShardFile> files() {
    return Stream.concat(filterFiles().stream(), keyFiles().stream()).toList();
  }

  public Set<Integer> runIds() {
    return runs.stream().map(Run::id).collect(Collectors.toSet());
  }

  /** Returns the key files that may hold keys of a range, each with the range that it covers. */
  public List<Map.Entry<HashRange, ShardFile>> keyFilesIn(HashRange range) {
    List<Map.Entry<HashRange, ShardFile>> found = new ArrayList<>();
    for (KeySet set : keySets) {
      for (HashRange shard : range.at(set.bits)) {
        ShardFile shardFile = set.shards.get(shard.index());
        if (shardFile != null) {
          found.add(Map.entry(shard, shardFile));
        }
      }
    }
    return found;
  }

  public List<ShardFile> filterFiles() {
    return stages.stream().flatMap(stage -> stage.shards.values().stream()).toList();
  }

  public List<ShardFile> keyFiles() {
    return keySets.stream().flatMap(set -> set.shards.values().stream()).toList();
  }

  /** Returns the chance that the filter reports a new key, by the counts of its stages. */
  public double expectedFpp() {
    return stages.stream()
        .mapToDouble(
            stage ->
                RateModel.promisedRate((stage.keys >> stage.bits) + 1, stage.blocks, stage.rounds)
                    + RateModel.collisionRate(stage.keys))
        .sum();
  }
}
