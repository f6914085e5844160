package io.bloomfold.cli.internal.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.bloomfold.hadoop.internal.files.LineSplit;
import io.bloomfold.internal.lines.LineReader;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;

/** The bytes of a delimited file, and what comes before its header. */
final class CsvInput extends FilterInputStream {
  /** UTF-8's, with each byte as one character. */
  static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";

  /** Excel takes a file's delimiter from such a first line. */
  private static final Pattern DECLARATION =
      Pattern.compile("(?i)(?:" + BYTE_ORDER_MARK + ")?\"?sep=([ -!#-~\t])\"? *[\r\n]");

  private static final int LONGEST_DECLARATION = 32;

  private final String name;
  private long position;

  private CsvInput(InputStream in, String name) {
    super(in);
    this.name = name;
  }

  /** Opens a whole file. Reads refuse NUL bytes, and name the file in every error. */
  static InputStream open(LineSplit split, Configuration conf) throws IOException {
    return new CsvInput(split.openWhole(conf), split.name());
  }

  static boolean isBlank(byte[] head) {
    return new String(head, ISO_8859_1).replace(BYTE_ORDER_MARK, "").isBlank();
  }

  static Optional<Character> declaredDelimiter(byte[] head) {
    Matcher line =
        DECLARATION.matcher(
            new String(head, 0, Math.min(head.length, LONGEST_DECLARATION), ISO_8859_1));
    return line.lookingAt() ? Optional.of(line.group(1).charAt(0)) : Optional.empty();
  }

  /** Returns a number of lines, together with the blank ones that follow them. */
  static int linesBeforeText(byte[] head, int lines) {
    return lines
        + (int) new String(head, ISO_8859_1).lines().skip(lines).takeWhile(String::isBlank).count();
  }

  /**
   * Returns a file with no byte-order mark, and with a declaration and the lines to skip made
   * empty, so that the other lines keep their numbers.
   */
  static InputStream fromHeader(InputStream file, int skippedLines, String name)
      throws IOException {
    InputStream in = new BufferedInputStream(file);
    in.mark(LONGEST_DECLARATION);
    byte[] start = in.readNBytes(LONGEST_DECLARATION);
    in.reset();
    if (new String(start, ISO_8859_1).startsWith(BYTE_ORDER_MARK)) {
      in.skipNBytes(BYTE_ORDER_MARK.length());
    }
    int lines = Math.max(skippedLines, declaredDelimiter(start).isPresent() ? 1 : 0);
    if (lines == 0 || (start.length < LONGEST_DECLARATION && isBlank(start))) {
      return in;
    }
    for (int line = 0; line < lines; line++) {
      if (!skipLine(in)) {
        throw new IOException(name + " has no header after the " + lines + " lines to skip");
      }
    }
    return new SequenceInputStream(
        new ByteArrayInputStream("\n".repeat(lines).getBytes(ISO_8859_1)), in);
  }

  /** Returns whether anything follows the line. */
  private static boolean skipLine(InputStream in) throws IOException {
    int last;
    do {
      last = in.read();
    } while (last >= 0 && last != '\n' && (last != '\r' || peek(in) == '\n'));
    return peek(in) >= 0;
  }

  static int peek(InputStream buffered) throws IOException {
    buffered.mark(1);
    int next = buffered.read();
    buffered.reset();
    return next;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    int count;
    try {
      count = in.read(bytes, offset, length);
    } catch (IOException e) {
      throw new IOException("cannot read " + name + ": " + e.getMessage(), e);
    }
    for (int i = 0; i < count; i++) {
      if (bytes[offset + i] == 0) {
        throw LineReader.notText(name, position + i);
      }
    }
    position += count;
    return count;
  }
}
