package io.bloomfold.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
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
      Object value = fact.getValue() instanceof Double number ? format(number) : fact.getValue();
      console.println("%-21s%s".formatted(fact.getKey() + ":", value));
    }
  }

  /** Rounds to three digits. */
  static String format(double number) {
    BigDecimal rounded = new BigDecimal(number, new MathContext(3)).stripTrailingZeros();
    return number >= 1 ? rounded.toPlainString() : rounded.toString();
  }
}
