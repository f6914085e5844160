package io.bloomfold.cli.internal.tables;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import io.bloomfold.hadoop.internal.files.LineSplit;
import io.bloomfold.internal.lines.LineReader;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A CSV file as rows of strings, in which an empty field is null. Each byte is parsed as one
 * character, so values pass through unchanged in any encoding that extends ASCII. A record that
 * does not fit the header fails the read. Spark's CSV source would replace such bytes, and takes an
 * unclosed quote for a long field.
 */
final class CsvRows implements RowReader {
  /** The key of a column's metadata that holds its name's bytes. */
  static final String RAW_NAME = "bloomfold.rawName";

  /** Follows the file, whose own bytes cannot be NUL. An unclosed quote swallows it. */
  private static final String END = "\0";

  /** As the quote, this turns quoting off: in TSV a quote is text. */
  private static final char NO_BYTE = 0x100;

  private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";

  private final String name;
  private final char delimiter;
  private final CsvReader<CsvRecord> reader;
  private final Iterator<CsvRecord> records;
  private final List<String> header;

  CsvRows(LineSplit split, Configuration conf, char delimiter, boolean quotes) throws IOException {
    this.name = split.name();
    this.delimiter = delimiter;
    InputStream in = new BufferedInputStream(new TextOnly(split.openWhole(conf), name));
    try {
      in.mark(BYTE_ORDER_MARK.length());
      if (!new String(in.readNBytes(BYTE_ORDER_MARK.length()), ISO_8859_1)
          .equals(BYTE_ORDER_MARK)) {
        in.reset();
      }
      InputStream end = new ByteArrayInputStream(("\n" + END).getBytes(ISO_8859_1));
      reader =
          CsvReader.builder()
              .fieldSeparator(delimiter)
              .quoteCharacter(quotes ? '"' : NO_BYTE)
              .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
              .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
              .maxBufferSize(LineReader.MAX_LINE_BYTES + 2)
              .ofCsvRecord(new SequenceInputStream(in, end), ISO_8859_1);
      records = reader.iterator();
      CsvRecord first = next(true);
      header = first == null ? List.of() : first.getFields();
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  static String decode(String raw) {
    return new String(raw.getBytes(ISO_8859_1), UTF_8);
  }

  /** Says what to do about names that hold another usual delimiter, or returns "". */
  static String delimiterHint(List<String> names, char delimiter) {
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

  /** Returns the header's columns, or none for an empty file. */
  StructType schema() {
    return new StructType(
        header.stream()
            .map(
                raw ->
                    new StructField(
                        decode(raw),
                        DataTypes.StringType,
                        true,
                        new MetadataBuilder().putString(RAW_NAME, raw).build()))
            .toArray(StructField[]::new));
  }

  /** Checks that this file has another's columns, in any letter case. */
  CsvRows like(List<String> columns, String other) throws IOException {
    List<String> own = header.stream().map(CsvRows::decode).toList();
    if (!own.isEmpty() && !String.join(END, own).equalsIgnoreCase(String.join(END, columns))) {
      close();
      throw new IOException(
          "%s has the columns %s, but %s has %s".formatted(name, own, other, columns));
    }
    return this;
  }

  @Override
  public boolean read(GenericInternalRow row) throws IOException {
    CsvRecord record = header.isEmpty() ? null : next(header.size() > 1);
    if (record == null) {
      return false;
    } else if (record.getFieldCount() != header.size()) {
      throw new IOException(
          "%s, line %s: the row has %s fields, but the header has %s%s"
              .formatted(
                  name,
                  record.getStartingLineNumber(),
                  record.getFieldCount(),
                  header.size(),
                  delimiterHint(header, delimiter)));
    }
    for (int i = 0; i < header.size(); i++) {
      String field = record.getField(i);
      row.update(i, field.isEmpty() ? null : UTF8String.fromBytes(field.getBytes(ISO_8859_1)));
    }
    return true;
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
          "%s is malformed: %s: %s"
              .formatted(
                  name,
                  e.getMessage(),
                  cause.contains("buffer size")
                      ? "a field is longer than the limit of 16 MiB, or a quote is never closed"
                      : cause + "; check its quotes and --delimiter"));
    }
    String last = record.getField(record.getFieldCount() - 1);
    if (last.equals(END)) {
      return null;
    } else if (last.endsWith(END)) {
      throw new IOException(
          name + ", line " + record.getStartingLineNumber() + ": a quote is never closed");
    }
    return record;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  /** Refuses NUL bytes, and names the file in every error. */
  private static final class TextOnly extends FilterInputStream {
    private final String name;
    private long position;

    TextOnly(InputStream in, String name) {
      super(in);
      this.name = name;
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
}
