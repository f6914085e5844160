package io.bloomfold.cli.internal.formats;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.bloomfold.hadoop.internal.files.LineSplit;
import io.bloomfold.internal.lines.LineReader;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * JSON Lines as rows: each line as it came, then some of its fields. No type is inferred, so no
 * value changes. A line that is not one object fails the read.
 */
public final class JsonRows implements RowReader {
  /** Python writes NaN, also for a missing value. */
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  /** Starts the UTF-16 of a string that UTF-8 cannot hold. No UTF-8 has this byte. */
  private static final byte NOT_UTF8 = (byte) 0xff;

  private final LineRows rows;
  private final Map<String, Integer> texts = new HashMap<>();
  private final Map<String, Integer> raws = new HashMap<>();
  private final Consumer<String> names;

  /** The objects that lie on the way to a path. Any letter case serves, so that it can be found. */
  private final Set<String> parents = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  /** For each path that the current line has, how many objects deep it was found. */
  private final Map<String, Integer> depths = new HashMap<>();

  private final Set<String> paths;
  private final Set<String> keys;

  /**
   * The fields to read, which are null where a line lacks them.
   *
   * @param texts those to read as text: a string without its quotes, and null for null
   * @param raws those to read as the JSON that they are
   * @param paths those of them that may be nested, as {@code a.b} is in {@code {"a": {"b": 1}}}. A
   *     field that has the dot in its own name comes first.
   * @param keys those of the texts that are keys, and so are null for NaN too
   */
  public record Fields(List<String> texts, List<String> raws, List<String> paths, List<String> keys)
      implements Serializable {
    /** Reads keys, each of which may be nested. */
    public Fields(List<String> texts, List<String> raws) {
      this(texts, raws, texts, texts);
    }
  }

  /** Reads a split, and tells a listener the name of every field at the top or beside a path. */
  public JsonRows(LineSplit split, Configuration conf, Fields fields, Consumer<String> names)
      throws IOException {
    this.rows = LineRows.open(split, conf);
    this.names = names;
    this.paths = Set.copyOf(fields.paths);
    this.keys = Set.copyOf(fields.keys);
    for (String path : paths) {
      for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
        parents.add(path.substring(0, dot));
      }
    }
    int column = 1;
    for (String field : fields.texts) {
      texts.put(field, column++);
    }
    for (String field : fields.raws) {
      raws.put(field, column++);
    }
  }

  @Override
  public boolean read(GenericInternalRow row) throws IOException {
    if (!rows.read(row)) {
      return false;
    }
    LineReader line = rows.lines();
    Arrays.fill(row.values(), 1, row.numFields(), null);
    depths.clear();
    try (JsonParser parser = JSON.createParser(line.bytes(), line.start(), line.length())) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw malformed(
            parser.isExpectedStartArrayToken()
                ? "it starts an array; jq -c '.[]' writes an array's objects as lines"
                : "it is not an object");
      }
      readFields(parser, "", 0, row);
      if (parser.nextToken() != null) {
        throw malformed("there is more after the object");
      }
    } catch (JsonProcessingException e) {
      throw malformed(e.getOriginalMessage());
    }
    return true;
  }

  private void readFields(JsonParser parser, String prefix, int depth, GenericInternalRow row)
      throws IOException {
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      String path = depth == 0 ? name : prefix + name;
      names.accept(path);
      JsonToken token = parser.nextToken();
      boolean wanted =
          (texts.containsKey(path) || raws.containsKey(path)) && comesFirst(path, depth);
      int from = wanted ? (int) parser.currentTokenLocation().getByteOffset() : 0;
      if (token == JsonToken.START_OBJECT && parents.contains(path)) {
        readFields(parser, path + ".", depth + 1, row);
      } else {
        parser.skipChildren();
      }
      if (wanted) {
        store(parser, token, from, path, row);
      }
    }
  }

  /** Returns whether a field may be read at this depth, and its line has it nowhere higher. */
  private boolean comesFirst(String path, int depth) {
    boolean mayBeNested = !parents.isEmpty() && paths.contains(path);
    return mayBeNested ? depths.merge(path, depth, Math::min) == depth : depth == 0;
  }

  /** Stores the value that started with a token, at an offset, and that the parser has passed. */
  private void store(
      JsonParser parser, JsonToken token, int from, String path, GenericInternalRow row)
      throws IOException {
    Integer text = texts.get(path);
    Integer raw = raws.get(path);
    parser.finishToken();
    LineReader line = rows.lines();
    UTF8String json =
        UTF8String.fromBytes(
            line.bytes(),
            line.start() + from,
            (int) parser.currentLocation().getByteOffset() - from);
    boolean scalar = token.isNumeric() || token.isBoolean() || token == JsonToken.VALUE_NULL;
    // The parser has read a number or a word, and perhaps more, together with its field's name.
    UTF8String source = scalar ? UTF8String.fromString(parser.getText()) : json;
    if (raw != null) {
      row.update(raw, source);
    }
    if (text != null) {
      boolean missing =
          token == JsonToken.VALUE_NULL
              || (token.isNumeric() && parser.getText().equals("NaN") && keys.contains(path));
      row.update(
          text,
          token == JsonToken.VALUE_STRING ? encode(parser.getText()) : missing ? null : source);
    }
  }

  /** UTF-8 would turn every lone surrogate into "?", and so make different keys one. */
  private static UTF8String encode(String text) {
    UTF8String utf8 = UTF8String.fromString(text);
    boolean hasSurrogates = text.chars().anyMatch(unit -> Character.isSurrogate((char) unit));
    if (!hasSurrogates || utf8.toString().equals(text)) {
      return utf8;
    }
    ByteBuffer bytes = ByteBuffer.allocate(1 + 2 * text.length()).put(NOT_UTF8);
    bytes.asCharBuffer().put(text);
    return UTF8String.fromBytes(bytes.array());
  }

  private IOException malformed(String cause) {
    return new IOException(
        rows.lines().where() + ": malformed JSON Lines, which need one object a line: " + cause);
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
