package io.bloomfold.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** What an example prints. */
record Printed(String text) {
  static Printed by(ThrowingConsumer<String[]> main) throws Throwable {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    PrintStream out = System.out;
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      main.accept(new String[0]);
    } finally {
      System.setOut(out);
    }
    return new Printed(printed.toString(UTF_8));
  }

  List<Long> numbers() {
    return Pattern.compile("\\d+")
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .map(Long::valueOf)
        .toList();
  }
}
