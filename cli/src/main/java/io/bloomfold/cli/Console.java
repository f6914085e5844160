package io.bloomfold.cli;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;

/**
 * A command's standard streams. Data goes to {@code out}, and everything else to {@code err}.
 *
 * @param terminal whether a person is watching {@code err}
 */
record Console(InputStream in, OutputStream out, PrintWriter err, boolean terminal) {
  void println(String line) throws IOException {
    out.write((line + "\n").getBytes(StandardCharsets.UTF_8));
  }

  void warn(String warning) {
    err.println("bloomfold: warning: " + warning);
  }

  /** Says that an option which was given does nothing on this run, and why. */
  void warnUnused(String option, String reason) {
    warn(option + " has no effect: " + reason);
  }

  /** On a terminal, replaces the current line with a passing note. */
  void status(String note) {
    if (terminal) {
      err.print("\r\u001b[K" + note);
      err.flush();
    }
  }
}
