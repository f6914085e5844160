package io.bloomfold.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.bloomfold.internal.Health;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Named values, printed for a person or as JSON. */
final class Facts {
  private final Map<String, Object> byKey = new LinkedHashMap<>();
  private final Map<String, Object> byLabel = new LinkedHashMap<>();

  /** Adds a value under a key, which programs rely on, and under a label for people. */
  Facts put(String key, String label, Object value) {
    byKey.put(key, value);
    byLabel.put(label, value);
    return this;
  }

  Map<String, Object> byKey() {
    return byKey;
  }

  void print(boolean json, Console console) throws IOException {
    if (json) {
      console.println(new ObjectMapper().writeValueAsString(byKey));
      return;
    }
    for (Map.Entry<String, Object> fact : byLabel.entrySet()) {
      Object value =
          fact.getValue() instanceof Double number ? Health.format(number) : fact.getValue();
      console.println(line(fact.getKey(), value));
    }
  }

  static String line(String label, Object value) {
    return "%-21s%s".formatted(label + ":", value);
  }
}
