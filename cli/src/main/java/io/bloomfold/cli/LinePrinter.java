package io.bloomfold.cli;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Prints the input lines that a command picks. */
final class LinePrinter {
  private LinePrinter() {}

  static void print(Lines lines, Lines.Choice choice, Console console) throws IOException {
    OutputStream out = new BufferedOutputStream(console.out(), 1 << 17);
    lines.forEach(
        line -> {
          if (choice.picks(line)) {
            out.write(line.bytes(), line.start(), line.length());
            out.write('\n');
          }
        },
        out);
  }
}
