package io.bloomfold.hadoop.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import io.bloomfold.internal.format.Records;
import java.io.IOException;
import java.net.URI;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A manifest's bytes: a line with the format and a checksum, then JSON. The records here are that
 * JSON, and never change. Where the model comes to differ from them, {@link #stored} and {@link
 * #model} translate; a field that they do not translate is refused.
 */
final class ManifestFormat1 {
  private static final Pattern FIRST_LINE =
      Pattern.compile("bloomfold-state (\\d{1,9}) (\\p{XDigit}{8})\n");
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

  private record Root(Stored state, @Nullable Pending pending) {}

  private record Pending(Stored next, @Nullable String draft, @Nullable String output) {}

  private record Stored(
      Options settings, int nextRun, List<Run> runs, List<Stage> stages, List<KeySet> keySets) {}

  private record Options(
      boolean exact,
      double fpp,
      String keyType,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<String> keyColumns,
      String urlRules) {}

  private record Run(
      int id, String token, String time, String output, String batch, Counts counts) {}

  private record Counts(
      long rows, long newRows, long seenBefore, long keyless, long unparsed, double expectedLost) {}

  private record Stage(
      int bits, long capacity, long blocks, int rounds, long keys, Map<Integer, Shard> shards) {}

  private record KeySet(
      int bits, List<Integer> runs, long keys, long keyBytes, Map<Integer, Shard> shards) {}

  private record Shard(String file, long bytes, int checksum) {}

  private ManifestFormat1() {}

  static byte[] write(Manifest manifest) throws IOException {
    Manifest.Pending next = manifest.pending();
    Pending pending = null;
    if (next != null) {
      Manifest.Rename rename = next.rename();
      pending =
          rename == null
              ? new Pending(stored(next.next()), null, null)
              : new Pending(
                  stored(next.next()),
                  rename.draft().toUri().toString(),
                  rename.output().toUri().toString());
    }
    String json = JSON.writeValueAsString(new Root(stored(manifest.state()), pending)) + "\n";
    return ("bloomfold-state 1 " + checksum(json) + "\n" + json).getBytes(UTF_8);
  }

  static Manifest read(byte[] bytes, String name) throws IOException {
    String text = new String(bytes, UTF_8);
    Matcher line = FIRST_LINE.matcher(text);
    if (!line.lookingAt() || !line.group(2).equals(checksum(text.substring(line.end())))) {
      throw new IOException(
          "the state is damaged: " + name + " fails its checksum; restore the state from a backup");
    } else if (Integer.parseInt(line.group(1)) != 1) {
      throw new IOException(
          name + " has the unknown version " + line.group(1) + "; use a newer Bloomfold");
    }
    Root root = JSON.readValue(text.substring(line.end()), Root.class);
    Pending pending = root.pending;
    if (pending == null) {
      return new Manifest(model(root.state), null);
    }
    Manifest.Rename rename =
        pending.draft == null || pending.output == null
            ? null
            : new Manifest.Rename(
                new Path(URI.create(pending.draft)), new Path(URI.create(pending.output)));
    return new Manifest(model(root.state), new Manifest.Pending(model(pending.next), rename));
  }

  private static Stored stored(State state) {
    return JSON.convertValue(state, Stored.class);
  }

  private static State model(Stored state) {
    return JSON.convertValue(state, State.class);
  }

  private static String checksum(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return HexFormat.of().toHexDigits(Records.checksum(bytes, bytes.length));
  }
}
