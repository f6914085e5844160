package io.bloomfold.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.bloomfold.Filter;
import io.bloomfold.FilterFormatException;
import io.bloomfold.hadoop.internal.files.Compression;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;

/**
 * A filter as JSON: what {@code inspect} shows, and the stored bytes as an array of Base64 strings.
 * The bytes keep their checksums, and the array keeps any one string small.
 */
final class FilterJson {
  private static final String DATA = "data";

  private FilterJson() {}

  static void write(Filter filter, OutputStream out) throws IOException {
    JsonGenerator json = new ObjectMapper().createGenerator(out).useDefaultPrettyPrinter();
    json.writeStartObject();
    for (Map.Entry<String, Object> fact : Inspection.of(filter).byKey().entrySet()) {
      json.writeObjectField(fact.getKey(), fact.getValue());
    }
    json.writeArrayFieldStart(DATA);
    filter.writeTo(
        new OutputStream() {
          @Override
          public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
          }

          @Override
          public void write(byte[] bytes, int offset, int length) throws IOException {
            json.writeBinary(bytes, offset, length);
          }
        });
    json.writeEndArray();
    json.writeEndObject();
    json.writeRaw('\n');
    json.flush();
  }

  /** Reads the filter from its bytes. The other fields only describe it. */
  static Filter read(InputStream in, String name) throws IOException {
    try (JsonParser json = new ObjectMapper().createParser(Compression.unpack(in, name))) {
      json.nextToken();
      for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
        if (json.nextToken() == JsonToken.START_ARRAY && field.equals(DATA)) {
          InputStream data = new Data(json);
          Filter filter = Filter.readFrom(data);
          if (data.read() >= 0) {
            throw new FilterFormatException("damaged filter: there are bytes after its end mark");
          }
          return filter;
        }
        json.skipChildren();
      }
      throw new FilterFormatException("not an exported filter: it has no \"data\" array");
    } catch (JsonProcessingException e) {
      throw new IOException(name + ": not an exported filter: " + e.getOriginalMessage(), e);
    } catch (IOException e) {
      throw new IOException(name + ": " + e.getMessage(), e);
    }
  }

  /** The bytes of an array of Base64 strings. */
  private static final class Data extends InputStream {
    private final JsonParser json;
    private ByteArrayInputStream chunk = new ByteArrayInputStream(new byte[0]);

    Data(JsonParser json) {
      this.json = json;
    }

    @Override
    public int read() throws IOException {
      return current().read();
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return current().read(bytes, offset, length);
    }

    private ByteArrayInputStream current() throws IOException {
      while (chunk.available() == 0
          && json.currentToken() != JsonToken.END_ARRAY
          && json.nextToken() != JsonToken.END_ARRAY) {
        chunk = new ByteArrayInputStream(json.getBinaryValue());
      }
      return chunk;
    }
  }
}
