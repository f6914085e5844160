package io.bloomfold.internal.lines;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/** Texts here are Latin-1, so that one char is one byte. */
class LineReaderTest {
  private static final String MARK = "\u00ef\u00bb\u00bf";

  private static List<String> drain(LineReader reader) throws IOException {
    List<String> lines = new ArrayList<>();
    while (reader.next()) {
      lines.add(new String(reader.bytes(), reader.start(), reader.length(), ISO_8859_1));
    }
    return lines;
  }

  private static List<String> lines(String text) throws IOException {
    return drain(new LineReader(new ByteArrayInputStream(text.getBytes(ISO_8859_1)), "input"));
  }

  @Test
  void howAFileWasSavedChangesNothing() throws IOException {
    for (String text : List.of("a\nb\n", "a\nb", MARK + "a\r\nb\r\n", MARK + "\n\na\n \t\r\nb\r")) {
      assertThat(lines(text)).containsExactly("a", "b");
    }
    assertThat(lines("")).isEmpty();
    assertThat(lines(MARK)).isEmpty();
  }

  @Test
  void aMarkIsDroppedFromTheStartOfAnyLineAndNowhereElse() throws IOException {
    assertThat(lines(MARK + "a\n" + MARK + MARK + "a\n" + MARK + "\r\nb" + MARK))
        .containsExactly("a", "a", "b" + MARK);
  }

  @Test
  void otherBytesPassThrough() throws IOException {
    assertThat(lines(" a\t\u0001 \n\u00ff\u00e9\rx\n"))
        .containsExactly(" a\t\u0001 ", "\u00ff\u00e9\rx");
  }

  @Test
  void nulBytesAreRefusedWithTheCause() {
    assertThatIOException()
        .isThrownBy(() -> lines(new String("a\nb\n".getBytes(UTF_16), ISO_8859_1)))
        .withMessageContainingAll("input", "NUL", "offset 2", "UTF-16");
    assertThatIOException()
        .isThrownBy(() -> lines("a".repeat(100) + "\0" + "b".repeat(100)))
        .withMessageContaining("offset 100");
  }

  @Test
  void theLongestLineWorksAndOneMoreByteIsRefused() throws IOException {
    String longest = "x".repeat(LineReader.MAX_LINE_BYTES);
    assertThat(lines(MARK + longest + "\r\nnext").stream().map(String::length))
        .containsExactly(longest.length(), 4);
    assertThatIOException()
        .isThrownBy(() -> lines(longest + "x\n"))
        .withMessageContaining("16 MiB");
  }

  @Test
  void aFileWhoseLinesEndInCarriageReturnsIsRefused() throws IOException {
    assertThatIOException().isThrownBy(() -> lines("a\rb\r")).withMessageContaining("CR alone");
    assertThat(lines("a\rb\n")).containsExactly("a\rb");
    assertThat(lines("a\r")).containsExactly("a");
  }

  @Test
  void anEndlessLineIsRefused() {
    InputStream endless =
        new InputStream() {
          @Override
          public int read() {
            return 'x';
          }
        };
    assertThatIOException()
        .isThrownBy(() -> new LineReader(endless, "input").next())
        .withMessageContaining("16 MiB");
  }

  @Property(seed = "1")
  void adjoiningRangesGiveEachLineOnce(
      @ForAll @Chars({'a', 'b', '\u00ff', '\t', '\n', '\r'}) String text,
      @ForAll @IntRange(min = 1, max = 40) int step)
      throws IOException {
    Assume.that(text.contains("\n") || !text.contains("\r"));
    byte[] bytes = text.getBytes(ISO_8859_1);
    List<String> lines = new ArrayList<>();
    for (int from = 0; from < bytes.length; from += step) {
      InputStream in = new ByteArrayInputStream(bytes);
      in.skipNBytes(LineReader.seekPosition(from));
      lines.addAll(drain(new LineReader(in, "input", from, from + step)));
    }
    assertThat(lines)
        .isEqualTo(
            Arrays.stream(text.split("\r?(\n|\\z)")).filter(line -> !line.matches("\t*")).toList());
  }
}
