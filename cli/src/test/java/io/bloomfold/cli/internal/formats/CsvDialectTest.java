package io.bloomfold.cli.internal.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.bloomfold.cli.internal.formats.Dialect.Escape;
import io.bloomfold.hadoop.internal.files.InputFiles;
import io.bloomfold.hadoop.internal.files.LineSplit;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads delimited files by their column "url", without Spark. One char is one byte. */
class CsvDialectTest {
  private static final String MARK = CsvInput.BYTE_ORDER_MARK;
  private static final Configuration CONF = new Configuration();

  private final List<String> warnings = new ArrayList<>();

  @TempDir private Path folder;

  private List<String> read(String name, String text, int skipped) throws IOException {
    Path path = Files.writeString(folder.resolve(name), text, ISO_8859_1);
    InputFiles input = new InputFiles(List.of(path.toString()), CONF);
    Dialect dialect =
        new DialectChoice(null, null, skipped, List.of("url"), lines -> "--skip-lines " + lines)
            .of(input, Format.of(input));
    FileStatus file = input.files().get(0);
    try (CsvRows rows =
        CsvRows.open(LineSplit.of(file, 0, file.getLen()), CONF, dialect, warnings::add)) {
      rows.checkHeader();
      List<String> all = new ArrayList<>(List.of(rows.columns().toString()));
      GenericInternalRow row = new GenericInternalRow(rows.columns().size());
      while (rows.read(row)) {
        all.add(Arrays.toString(row.values()));
      }
      return all;
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "url,n\na,1\n",
        "url;n\r\na;1\r\n",
        "\"url\";\"n\"\n\"a\";1",
        "url\tn\na\t1\n",
        "\"url\"\t\"n\"\n\"a\"\t1\n",
        "url|n\ra|1\r",
        "sep=;\nurl;n\na;1\n",
        "sep=,\nurl,n\na,1\n",
        MARK + "\"SEP=~\"\r\nurl~n\r\na~1\r\n",
        MARK + "url,n\n" + MARK + MARK + "URL,N\na,1\n"
      })
  void theOnlyReadingThatHasTheColumnIsTaken(String text) throws IOException {
    assertThat(read("a.csv", text, 0)).containsExactly("[url, n]", "[a, 1]");
    assertThat(read("a.tsv", text, 0)).containsExactly("[url, n]", "[a, 1]");
    assertThat(warnings).isEmpty();
  }

  @Test
  void theUsualReadingComesFirstAndTwoOthersAreRefused() throws IOException {
    assertThat(read("a.csv", "url,x;url\n1,2;3\n", 0)).containsExactly("[url, x;url]", "[1, 2;3]");
    assertThatIOException()
        .isThrownBy(() -> read("a.csv", "url;x|url\n1;2|3\n", 0))
        .withMessageEndingWith("add --delimiter ';' or --delimiter '|'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Report,\n,\n", "\"Report\r\n\r\n", "# one\r# two\r", "sep=;\nReport\n"})
  void aLaterHeaderIsPointedOutAndLinesKeepTheirNumbers(String above) throws IOException {
    assertThatIOException()
        .isThrownBy(() -> read("a.csv", above + "url;n\na;1\n", 0))
        .withMessageEndingWith("seems to be on line 3; add --skip-lines 2");
    assertThat(read("a.csv", above + "url;n\na;1\n", 2)).containsExactly("[url, n]", "[a, 1]");
    assertThatIOException()
        .isThrownBy(() -> read("a.csv", above + "url;n\na\n", 2))
        .withMessageContaining("a.csv, line 4");
  }

  @Test
  void aHeaderThatLooksMisreadGivesAWarning() throws IOException {
    assertThat(read("a.csv", "n, url\n1, a\n", 0)).contains("[1,  a]");
    read("a.csv", "URL,,\na,b,c\n", 0);
    assertThat(warnings)
        .satisfiesExactly(
            first -> assertThat(first).contains("a space after each delimiter"),
            second -> assertThat(second).contains("looks like a title; --skip-lines"));
  }

  @Test
  void aQuotedValueThatBreaksTsvNamesTheOption() {
    assertThatIOException()
        .isThrownBy(() -> read("a.tsv", "url\tn\n\"a\nb\"\t1\n", 0))
        .withMessageEndingWith("add --escape quote");
  }

  @Test
  void quotedTsvIsWrittenSoThatItReadsBack() throws IOException {
    RowSink sink =
        new CsvSink(List.of("url"), Format.TSV, new Dialect('\t', Escape.QUOTE, 0), true);
    Stream<InternalRow> rows =
        Stream.of("a", "\"b\"", "")
            .map(value -> new GenericInternalRow(new Object[] {UTF8String.fromString(value)}));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    sink.write(rows.iterator(), out);
    assertThat(read("a.tsv", out.toString(ISO_8859_1), 0))
        .containsExactly("[url]", "[a]", "[\"b\"]", "[null]");
  }

  @Test
  void aLoneCarriageReturnInTheLastQuotedValueLosesNoRow() throws IOException {
    assertThat(read("a.csv", "url\n\"a\rb\"\nc\n", 0)).containsExactly("[url]", "[a\rb]", "[c]");
    assertThat(read("a.csv", "url,n\na,\"1\r\"\nb,2\n", 0))
        .containsExactly("[url, n]", "[a, 1\r]", "[b, 2]");
  }

  @Test
  void skippingTooFarIsRefused() {
    assertThatIOException()
        .isThrownBy(() -> read("a.csv", "url,n\na,1\n", 1))
        .withMessageEndingWith("on line 1; add --skip-lines 0");
    assertThatIOException()
        .isThrownBy(() -> read("a.csv", "x,n\n", 5))
        .withMessageContaining("a.csv has no header after");
  }

  @Test
  void aMarkThatStartsNoHeaderIsKeptOrRefused() throws IOException {
    assertThat(read("a.csv", "url,n\n" + MARK + "a,1\n", 0)).contains("[\ufeffa, 1]");
    assertThat(warnings)
        .singleElement()
        .asString()
        .contains("line 2 starts with a byte-order mark");
    assertThatIOException()
        .isThrownBy(() -> read("a.csv", "url,n\na,1\n" + MARK + "n,url\n2,b\n", 0))
        .withMessageContaining("line 3: another file starts here");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"a \\\"b\\\"\",1", "1,\"5\\\"\"", "\"a\\\",b\",1"})
  void everyFailureOnSparksEscapesNamesTheOption(String row) {
    assertThatIOException()
        .isThrownBy(() -> read("a.csv", "url,n\n" + row + "\n", 0))
        .withMessageEndingWith("add --escape backslash");
  }

  @Test
  void anEscapeMayStraddleTwoReads() throws IOException {
    String value = "x" + "\\\"\\\\,".repeat(20_000);
    String text = "url\n" + BackslashEscapes.quote(value) + "\n";
    InputStream in = new ByteArrayInputStream(text.getBytes(ISO_8859_1));
    try (CsvRows rows =
        new CsvRows(in, "a.csv", new Dialect(',', Escape.BACKSLASH, 0), warnings::add)) {
      GenericInternalRow row = new GenericInternalRow(1);
      assertThat(rows.read(row)).isTrue();
      assertThat(row.getString(0)).isEqualTo(value);
    }
  }
}
