package io.bloomfold.hadoop.internal.state.store;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import io.bloomfold.hadoop.internal.state.keys.StoredFile;
import io.bloomfold.hadoop.internal.state.model.Run;
import io.bloomfold.hadoop.internal.state.model.State;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The JSON of format 2: of a manifest, a list of shards, and an archive of runs. It is that of the
 * model's records, and a field that they lack is refused.
 */
final class ManifestFormat2 {
  /** Refuses a null wherever a record does not allow one. */
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
          .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
          .setDefaultSetterInfo(JsonSetter.Value.construct(Nulls.FAIL, Nulls.FAIL));

  /** No two manifests have the same id, so a writer can tell its own. */
  private record Root(
      String id, State state, @JsonSetter(nulls = Nulls.SET) @Nullable Pending pending) {}

  private record Pending(
      State next,
      @JsonSetter(nulls = Nulls.SET) @Nullable String draft,
      @JsonSetter(nulls = Nulls.SET) @Nullable String output) {}

  private ManifestFormat2() {}

  static String write(State state) throws IOException {
    return JSON.writeValueAsString(
        new Root(UUID.randomUUID().toString(), withoutListedShards(state), null));
  }

  /** Segments that have a list come without their shards. */
  static Manifest read(String json) throws IOException {
    Root root = JSON.readValue(json, Root.class);
    Pending pending = root.pending;
    return new Manifest(
        2,
        root.state,
        pending == null ? null : PendingRun.of(pending.next, pending.draft, pending.output));
  }

  static byte[] writeShards(Map<Integer, StoredFile> shards) throws IOException {
    return JSON.writeValueAsBytes(shards);
  }

  static Map<Integer, StoredFile> readShards(InputStream in) throws IOException {
    return JSON.readValue(in, new TypeReference<Map<Integer, StoredFile>>() {});
  }

  static void writeRuns(List<Run> runs, OutputStream out) throws IOException {
    JSON.writeValue(out, runs);
  }

  static Run[] readRuns(InputStream in) throws IOException {
    return JSON.readValue(in, Run[].class);
  }

  private static State withoutListedShards(State state) throws IOException {
    return state.withEachSegment(
        segment -> segment.list() == null ? segment : segment.listedIn(segment.list(), Map.of()));
  }
}
