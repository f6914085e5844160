package io.bloomfold.cli.internal.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import io.bloomfold.cli.internal.formats.Dialect.Escape;
import io.bloomfold.hadoop.internal.files.LineSplit;
import io.bloomfold.internal.lines.LineReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A CSV file as rows of strings, in which an empty field is null. Each byte is parsed as one
 * character, so values pass through unchanged in any encoding that extends ASCII. A record that
 * does not fit the header fails the read. Spark's CSV source would replace such bytes, and takes an
 * unclosed quote for a long field.
 */
public final class CsvRows implements RowReader {
  /** Follows the file, whose own bytes cannot be NUL. An unclosed quote swallows it. */
  private static final String END = "\0";

  /** As the quote, this turns quoting off: in TSV a quote is text. */
  private static final char NO_BYTE = 0x100;

  private final String name;
  private final Dialect dialect;
  private final Consumer<String> warnings;
  private final CsvReader<CsvRecord> reader;
  private final Iterator<CsvRecord> records;
  private final List<String> header;
  private boolean hasRows;
  private boolean warned;

  /** Reads up to the end of the header. It closes the file if that fails. */
  CsvRows(InputStream file, String name, Dialect dialect, Consumer<String> warnings)
      throws IOException {
    this.name = name;
    this.dialect = dialect;
    this.warnings = warnings;
    try {
      InputStream in = CsvInput.fromHeader(file, dialect.skippedLines(), name);
      if (dialect.escape() == Escape.BACKSLASH) {
        in = new BackslashEscapes(in, dialect.delimiter());
      }
      InputStream end = new ByteArrayInputStream(("\n" + END).getBytes(ISO_8859_1));
      reader =
          CsvReader.builder()
              .fieldSeparator(dialect.delimiter())
              .quoteCharacter(dialect.escape() == Escape.NONE ? NO_BYTE : '"')
              .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
              .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
              .maxBufferSize(LineReader.MAX_LINE_BYTES + 2)
              .ofCsvRecord(new SequenceInputStream(in, end), ISO_8859_1);
      records = reader.iterator();
      CsvRecord first = next(true);
      header = first == null ? List.of() : first.getFields();
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  public static CsvRows open(
      LineSplit split, Configuration conf, Dialect dialect, Consumer<String> warnings)
      throws IOException {
    return new CsvRows(CsvInput.open(split, conf), split.name(), dialect, warnings);
  }

  public static String decode(String raw) {
    return new String(raw.getBytes(ISO_8859_1), UTF_8);
  }

  /** Says what to do about names that hold another usual delimiter, or returns "". */
  public static String delimiterHint(List<String> names, char delimiter) {
    String all = String.join("", names);
    if (delimiter != ';' && all.contains(";")) {
      return "; the header has semicolons, so add --delimiter ';'";
    } else if (delimiter != '\t' && all.contains("\t")) {
      return "; the header has tabs, so add --delimiter tab";
    }
    return delimiter != ',' && all.contains(",")
        ? "; the header has commas, so add --delimiter ,"
        : "";
  }

  private static List<String> decode(List<String> raw) {
    return raw.stream().map(CsvRows::decode).toList();
  }

  private static boolean areAlike(List<String> names, List<String> others) {
    return String.join(END, names).equalsIgnoreCase(String.join(END, others));
  }

  /** Returns the header's names, or none for an empty file. */
  public List<String> columns() {
    return decode(header);
  }

  /** Returns the same names with each byte as one character. */
  public List<String> rawNames() {
    return header;
  }

  /** Warns of a header which shows that the rows are probably not read as the user means. */
  public void checkHeader() {
    List<String> later = header.subList(Math.min(1, header.size()), header.size());
    if (!later.isEmpty() && later.stream().allMatch(String::isBlank)) {
      warnings.accept(
          "%s has the header %s, which looks like a title; --skip-lines skips such lines"
              .formatted(name, columns()));
    } else if (!later.isEmpty() && later.stream().allMatch(column -> column.startsWith(" "))) {
      warnings.accept(
          name
              + " has a space after each delimiter of its header; in a row, such a space is part of the value");
    }
  }

  /** Checks that this file has another's columns, in any letter case. */
  public CsvRows like(List<String> columns, String other) throws IOException {
    List<String> own = columns();
    if (!own.isEmpty() && !areAlike(own, columns)) {
      close();
      throw new IOException(
          "%s has the columns %s, but %s has %s".formatted(name, own, other, columns));
    }
    return this;
  }

  @Override
  public boolean read(GenericInternalRow row) throws IOException {
    CsvRecord record;
    do {
      record = header.isEmpty() ? null : next(header.size() > 1);
      if (record == null) {
        return false;
      }
    } while (isLaterHeader(record));
    if (record.getFieldCount() != header.size()) {
      throw new IOException(
          "%s: the row has %s fields, but the header has %s%s"
              .formatted(where(record), record.getFieldCount(), header.size(), misfitHint(record)));
    }
    hasRows = true;
    for (int i = 0; i < header.size(); i++) {
      String field = record.getField(i);
      row.update(i, field.isEmpty() ? null : UTF8String.fromBytes(field.getBytes(ISO_8859_1)));
    }
    return true;
  }

  /**
   * Returns whether a record is the header of a later file, which {@code cat} has joined to the
   * first. Only its byte-order mark proves that. Without both signs it is a row, with a warning.
   */
  private boolean isLaterHeader(CsvRecord record) throws IOException {
    String first = record.getField(0);
    if (!first.startsWith(CsvInput.BYTE_ORDER_MARK)) {
      if (first.equals(header.get(0)) && record.getFields().equals(header)) {
        warnOnce(
            record,
            "repeats the header, as in files joined by cat; it is kept as a row, so name such files apart");
      }
      return false;
    }
    List<String> names = new ArrayList<>(record.getFields());
    // After the mark, the parser has taken the field's quotes for text.
    names.set(0, first.replace(CsvInput.BYTE_ORDER_MARK, "").replaceAll("^\"(.*)\"$", "$1"));
    if (areAlike(names, header)) {
      return true;
    } else if (header.size() > 1 && names.containsAll(header)) {
      throw new IOException(
          "%s: another file starts here, with the columns %s; the first has %s"
              .formatted(where(record), decode(names), columns()));
    }
    warnOnce(record, "starts with a byte-order mark, which is kept as part of its first value");
    return false;
  }

  private void warnOnce(CsvRecord record, String warning) {
    if (!warned) {
      warned = true;
      warnings.accept(where(record) + " " + warning);
    }
  }

  private String where(CsvRecord record) {
    return name + ", line " + record.getStartingLineNumber();
  }

  private String misfitHint(CsvRecord record) {
    String delimiters = delimiterHint(header, dialect.delimiter());
    long line = record.getStartingLineNumber();
    if (!hasRows && header.size() == 1 && delimiters.isEmpty()) {
      return "; if the header is on line %s, add --skip-lines %s".formatted(line, line - 1);
    }
    boolean quoted = record.getFields().stream().anyMatch(field -> field.startsWith("\""));
    return dialect.escape() == Escape.NONE && quoted
        ? "; if values are quoted, as by Excel or pandas, add --escape quote"
        : delimiters + escapeHint(record);
  }

  /** Under RFC 4180, a quote that Spark has escaped ends the value, or is doubled by the next. */
  private String escapeHint(CsvRecord record) {
    boolean seen =
        record.getFields().stream()
            .anyMatch(field -> field.endsWith("\\") || field.contains("\\\""));
    return seen ? escapeHint() : "";
  }

  private String escapeHint() {
    return dialect.escape() == Escape.QUOTE
        ? "; if a quote inside a value is written \\\", as by Spark, add --escape backslash"
        : "";
  }

  private @Nullable CsvRecord next(boolean skipBlank) throws IOException {
    CsvRecord record;
    try {
      do {
        record = records.next();
      } while (skipBlank && record.getFieldCount() == 1 && record.getField(0).isBlank());
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (CsvParseException e) {
      String cause = String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage());
      throw new IOException(
          "%s is malformed: %s: %s%s"
              .formatted(
                  name,
                  e.getMessage(),
                  cause.contains("buffer size")
                      ? "a field is longer than the limit of 16 MiB, or a quote is never closed"
                      : cause + "; check its quotes and --delimiter",
                  escapeHint()));
    }
    String last = record.getField(record.getFieldCount() - 1);
    if (last.equals(END)) {
      return null;
    } else if (last.endsWith(END)) {
      throw new IOException(where(record) + ": a quote is never closed" + escapeHint(record));
    }
    return record;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
