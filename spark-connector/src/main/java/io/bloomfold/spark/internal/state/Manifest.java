package io.bloomfold.spark.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.IOException;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One generation of a state: a line with the version and a checksum, then JSON.
 *
 * @param pending a run that counts if, and only if, its output was published
 */
record Manifest(State state, @Nullable Pending pending) {
  private static final int VERSION = 1;
  private static final Pattern FIRST_LINE =
      Pattern.compile("bloomfold-state (\\d{1,9}) (\\p{XDigit}{8})\n");
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

  /**
   * A run that is about to publish.
   *
   * @param draft the URI of the directory that becomes the output; null for standard output
   */
  record Pending(State next, @Nullable String draft, @Nullable String output) {}

  byte[] toBytes() throws IOException {
    String json = JSON.writeValueAsString(this) + "\n";
    return ("bloomfold-state " + VERSION + " " + checksum(json) + "\n" + json).getBytes(UTF_8);
  }

  static Manifest parse(byte[] bytes, String name) throws IOException {
    String text = new String(bytes, UTF_8);
    Matcher line = FIRST_LINE.matcher(text);
    if (!line.lookingAt() || !line.group(2).equals(checksum(text.substring(line.end())))) {
      throw new IOException(
          "the state is damaged: " + name + " fails its checksum; restore the state from a backup");
    } else if (Integer.parseInt(line.group(1)) != VERSION) {
      throw new IOException(
          name + " has the unknown version " + line.group(1) + "; use a newer Bloomfold");
    }
    return JSON.readValue(text.substring(line.end()), Manifest.class);
  }

  private static String checksum(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return HexFormat.of().toHexDigits(Parts.checksum(bytes, bytes.length));
  }
}
