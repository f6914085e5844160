package io.bloomfold.cli.internal.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.bloomfold.cli.internal.formats.Dialect.Escape;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * Writes rows of strings as {@link CsvRows} reads them, with each byte as one character. No line is
 * to be skipped. The parser's library has a writer for only one of the three escapes.
 *
 * @param header whether the names are written too
 */
public record CsvSink(List<String> names, Format format, Dialect dialect, boolean header)
    implements RowSink {
  private static final int BUFFER_BYTES = 1 << 16;

  @Override
  public long write(Iterator<InternalRow> rows, OutputStream out) throws IOException {
    StringBuilder text = new StringBuilder();
    // Only by a quoted header can a reader tell that a file named .tsv has quotes.
    boolean quotedHeader =
        format == Format.TSV && dialect.delimiter() == '\t' && dialect.escape() == Escape.QUOTE;
    for (int i = 0; header && i < names.size(); i++) {
      append(names.get(i), i, quotedHeader, text);
    }
    long count = 0;
    for (; rows.hasNext(); count++) {
      InternalRow row = rows.next();
      for (int i = 0; i < names.size(); i++) {
        String field =
            row.isNullAt(i) ? "" : new String(row.getUTF8String(i).getBytes(), ISO_8859_1);
        append(field, i, false, text);
      }
      if (text.length() > BUFFER_BYTES) {
        out.write(text.toString().getBytes(ISO_8859_1));
        text.setLength(0);
      }
    }
    out.write(text.toString().getBytes(ISO_8859_1));
    return count;
  }

  private void append(String field, int index, boolean alwaysQuoted, StringBuilder text)
      throws IOException {
    char delimiter = dialect.delimiter();
    boolean wouldSplit =
        field.indexOf(delimiter) >= 0 || field.indexOf('\n') >= 0 || field.indexOf('\r') >= 0;
    // A lone empty field would be a blank line, which readers skip.
    boolean blankLine = names.size() == 1 && field.isEmpty();
    boolean quoted = alwaysQuoted || wouldSplit || blankLine || field.indexOf('"') >= 0;
    if (wouldSplit && dialect.escape() == Escape.NONE) {
      throw new IOException(
          "a value has a tab or a line break, which TSV cannot hold; use another format on the left");
    }
    text.append(
        switch (dialect.escape()) {
          case NONE -> field;
          case BACKSLASH -> quoted ? BackslashEscapes.quote(field) : field;
          // Some readers take a line that starts with # for a comment.
          case QUOTE ->
              quoted || (index == 0 && field.startsWith("#"))
                  ? '"' + field.replace("\"", "\"\"") + '"'
                  : field;
        });
    text.append(index == names.size() - 1 ? '\n' : delimiter);
  }
}
