package io.bloomfold.hadoop.internal.state.model;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.bloomfold.hadoop.internal.state.keys.HashRange;
import io.bloomfold.hadoop.internal.state.keys.StoredFile;
import io.bloomfold.internal.sizing.RateModel;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The entries of some consecutive runs, in a key file for each of 2^bits ranges of hashes.
 *
 * @param name starts the names of its files
 * @param filterBits the bits of its filters for each entry
 * @param shards the files by their range; an empty range has none
 * @param list the file that lists the shards, where they are too many for the manifest
 */
public record Segment(
    String name,
    int bits,
    int filterBits,
    Span span,
    long entries,
    long keyBytes,
    Map<Integer, StoredFile> shards,
    @JsonSetter(nulls = Nulls.SET) @Nullable StoredFile list) {
  /** What an entry costs a merge besides its key, counted in bytes. */
  public static final int ENTRY_WEIGHT = 32;

  /**
   * Where a segment's entries come from.
   *
   * @param since the time of the oldest
   * @param onlyRun the run that output them all, or 0
   */
  public record Span(long since, int lastRun, int onlyRun) {}

  /**
   * Starts a segment for about so many entries. Each false positive costs a read, in a small
   * segment as in a large one, so small ones get more bits, which cost little there.
   */
  public static Segment empty(String name, int bits, Span span, long entries, long allEntries) {
    int smaller = HashRange.bitsFor(allEntries / Math.max(1, entries));
    return new Segment(name, bits, Math.min(28, 12 + 2 * smaller), span, 0, 0, Map.of(), null);
  }

  /** Returns a name for a shard's file, which no other attempt to write it has. */
  public static String newFile(String name, HashRange shard) {
    // A file without a directory takes fewer requests to delete.
    return name
        + (shard.bits() == 0 ? "-" : "/")
        + shard.index()
        + "-"
        + HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits())
        + ".keys";
  }

  public long weight() {
    return keyBytes + ENTRY_WEIGHT * entries;
  }

  public double filterRate() {
    return RateModel.promisedRate(1 << 20, (long) filterBits << 12, 1);
  }

  public Segment plus(Map<Integer, StoredFile> more, long moreEntries, long moreBytes) {
    Map<Integer, StoredFile> all = new HashMap<>(shards);
    all.putAll(more);
    return new Segment(
        name, bits, filterBits, span, entries + moreEntries, keyBytes + moreBytes, all, null);
  }

  public Segment listedIn(@Nullable StoredFile file, Map<Integer, StoredFile> listed) {
    return new Segment(name, bits, filterBits, span, entries, keyBytes, listed, file);
  }

  /** Returns the same with a span that starts no later than a time. */
  public Segment backTo(long time) {
    Span earlier = new Span(Math.min(span.since, time), span.lastRun, span.onlyRun);
    return new Segment(name, bits, filterBits, earlier, entries, keyBytes, shards, list);
  }

  public ShardFiles in(HashRange range) {
    return ShardFiles.of(bits, shards, range);
  }
}
