package io.bloomfold.spark.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Carries small records to and from tasks as bytes, which Kryo takes with no registration. */
final class Json {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private Json() {}

  static byte[] write(Record record) {
    return MAPPER.valueToTree(record).toString().getBytes(UTF_8);
  }

  static <R extends Record> R read(byte[] written, Class<R> type) throws IOException {
    return MAPPER.readValue(written, type);
  }

  static <R extends Record> List<R> read(List<byte[]> written, Class<R> type) throws IOException {
    List<R> records = new ArrayList<>();
    for (byte[] bytes : written) {
      records.add(read(bytes, type));
    }
    return records;
  }
}
