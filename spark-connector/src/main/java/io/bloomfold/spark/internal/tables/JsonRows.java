package io.bloomfold.spark.internal.tables;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.bloomfold.hadoop.internal.files.LineSplit;
import io.bloomfold.internal.lines.LineReader;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * JSON Lines as rows: each line as it came, then the text of some of its fields. A line that is not
 * one object fails the read.
 */
final class JsonRows implements RowReader {
  private static final JsonFactory JSON = new JsonFactory();

  private final LineRows rows;
  private final List<String> fields;
  private final Consumer<String> names;

  /** Reads a split, and tells a listener the name of every field that it meets. */
  JsonRows(LineSplit split, Configuration conf, List<String> fields, Consumer<String> names)
      throws IOException {
    this.rows = LineRows.open(split, conf);
    this.fields = fields;
    this.names = names;
  }

  static StructType schema(List<String> fields) {
    StructType schema = LineRows.SCHEMA;
    for (int i = 0; i < fields.size(); i++) {
      schema = schema.add("field" + i, DataTypes.StringType);
    }
    return schema;
  }

  @Override
  public boolean read(GenericInternalRow row) throws IOException {
    if (!rows.read(row)) {
      return false;
    }
    LineReader line = rows.lines();
    Arrays.fill(row.values(), 1, row.numFields(), null);
    try (JsonParser parser = JSON.createParser(line.bytes(), line.start(), line.length())) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw malformed("it is not an object");
      }
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        names.accept(name);
        readValue(parser, fields.indexOf(name), row);
      }
      if (parser.nextToken() != null) {
        throw malformed("there is more after the object");
      }
    } catch (JsonProcessingException e) {
      throw malformed(e.getOriginalMessage());
    }
    return true;
  }

  private void readValue(JsonParser parser, int field, GenericInternalRow row) throws IOException {
    JsonToken value = parser.nextToken();
    if (field < 0) {
      parser.skipChildren();
    } else if (value.isStructStart()) {
      throw new IOException(
          rows.lines().where() + ": the key " + fields.get(field) + " is an object or an array");
    } else {
      row.update(
          1 + field,
          value == JsonToken.VALUE_NULL ? null : UTF8String.fromString(parser.getText()));
    }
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
