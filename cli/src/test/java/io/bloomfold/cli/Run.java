package io.bloomfold.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;

/** One finished command. Its input and output are Latin-1, so that one char is one byte. */
record Run(int exit, String out, String err) {
  static Run of(Object... arguments) {
    return withInput("", arguments);
  }

  static Run withInput(String input, Object... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    StringWriter err = new StringWriter();
    Console console =
        new Console(
            new ByteArrayInputStream(input.getBytes(ISO_8859_1)),
            out,
            new PrintWriter(err, true),
            false);
    int exit =
        Main.run(console, Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new));
    return new Run(exit, out.toString(ISO_8859_1), err.toString());
  }

  Run succeeded() {
    assertThat(exit).as(err).isZero();
    return this;
  }

  /** Checks the exit code, and that the only output is one line with the cause. */
  void failed(int code, String... cause) {
    assertThat(exit).as(err).isEqualTo(code);
    assertThat(out).isEmpty();
    assertThat(err).hasLineCount(1).startsWith("bloomfold: ").contains(cause);
  }
}
