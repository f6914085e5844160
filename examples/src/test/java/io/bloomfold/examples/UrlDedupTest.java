package io.bloomfold.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class UrlDedupTest {
  @Test
  void countsTheSampleAndFindsEveryRow() throws IOException {
    List<String> urls = Files.readAllLines(Path.of("data/urls.txt"));
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    PrintStream out = System.out;
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      UrlDedup.main(new String[] {"data/urls.txt"});
    } finally {
      System.setOut(out);
    }
    assertThat(printed.toString(UTF_8).lines())
        .containsExactly(
            urls.stream().distinct().count() + " distinct URLs", urls.size() + " rows found");
  }
}
