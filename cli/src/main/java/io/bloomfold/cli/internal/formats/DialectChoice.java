package io.bloomfold.cli.internal.formats;

import io.bloomfold.cli.internal.formats.Dialect.Escape;
import io.bloomfold.hadoop.internal.files.InputFiles;
import io.bloomfold.hadoop.internal.files.LineSplit;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileStatus;
import org.jspecify.annotations.Nullable;

/**
 * Settles a table's dialect from the options, and from the first file's header. Nothing is guessed
 * from the data: another delimiter is taken only if the file declares it, or if it alone gives the
 * columns that the user named.
 *
 * @param delimiter null if none was given, as with {@code escape}
 * @param wanted the columns that the user named
 * @param skipOption spells the option that skips a number of this table's lines
 */
public record DialectChoice(
    @Nullable Character delimiter,
    @Nullable Escape escape,
    int skippedLines,
    List<String> wanted,
    IntFunction<String> skipOption) {
  private static final List<Character> USUAL_DELIMITERS = List.of(',', ';', '\t', '|');

  /** How far into a file its header is looked for. */
  private static final int HEAD_BYTES = 1 << 20;

  private static final int HEAD_LINES = 50;

  /** Returns the dialect of delimited files. */
  public Dialect of(InputFiles input, Format format) throws IOException {
    Dialect usual = Dialect.usualFor(format);
    Dialect given =
        new Dialect(
            Objects.requireNonNullElse(delimiter, usual.delimiter()),
            Objects.requireNonNullElse(escape, usual.escape()),
            skippedLines);
    for (FileStatus file : input.files()) {
      LineSplit whole = LineSplit.of(file, 0, file.getLen());
      try (InputStream in = CsvInput.open(whole, input.conf())) {
        byte[] head = in.readNBytes(HEAD_BYTES);
        if (!CsvInput.isBlank(head)) {
          return choose(head, whole.name(), given);
        }
      }
    }
    return given;
  }

  private Dialect choose(byte[] head, String name, Dialect given) throws IOException {
    Optional<Character> fixed =
        Optional.ofNullable(delimiter).or(() -> CsvInput.declaredDelimiter(head));
    Dialect first = new Dialect(fixed.orElse(given.delimiter()), given.escape(), skippedLines);
    List<String> header = header(head, name, first);
    if (!hasWanted(header)) {
      Set<Character> delimiters = new LinkedHashSet<>(List.of(first.delimiter()));
      delimiters.addAll(fixed.isPresent() ? List.of() : USUAL_DELIMITERS);
      List<Dialect> readings = readings(head, name, delimiters, skippedLines);
      if (readings.size() == 1) {
        return readings.get(0);
      } else if (!readings.isEmpty()) {
        throw new IOException(
            "%s has the columns %s under more than one delimiter; add %s"
                .formatted(
                    name,
                    wanted,
                    readings.stream()
                        .map(Dialect::delimiterOption)
                        .collect(Collectors.joining(" or "))));
      }
      refuseLaterHeader(head, name, delimiters, header);
    }
    String hint = CsvRows.delimiterHint(header, first.delimiter());
    if (header.size() == 1 && fixed.isEmpty() && !hint.isEmpty()) {
      throw new IOException(name + " seems to have one column, " + header + hint);
    }
    return first;
  }

  /** The lines above such a header could be data, so only the user may have them skipped. */
  private void refuseLaterHeader(
      byte[] head, String name, Set<Character> delimiters, List<String> found) throws IOException {
    for (int skipped = 0; skipped < HEAD_LINES; skipped++) {
      if (!readings(head, name, delimiters, skipped).isEmpty()) {
        // Blank lines need no skipping, so the header may be further down than the first line read.
        int above = CsvInput.linesBeforeText(head, skipped);
        throw new IOException(
            "%s starts with %s, but its header, with %s, seems to be on line %s; add %s"
                .formatted(name, found, wanted, above + 1, skipOption.apply(above)));
      }
    }
  }

  /** Returns the dialects that give the wanted columns; of those that read alike, the first. */
  private List<Dialect> readings(byte[] head, String name, Set<Character> delimiters, int skipped) {
    // A quoted header is what tells that a file named .tsv has quotes.
    Escape quotes = Objects.requireNonNullElse(escape, Escape.QUOTE);
    Map<List<String>, Dialect> byHeader = new LinkedHashMap<>();
    for (char other : delimiters) {
      Dialect candidate = new Dialect(other, quotes, skipped);
      byHeader.putIfAbsent(header(head, name, candidate), candidate);
    }
    byHeader.keySet().removeIf(header -> !hasWanted(header));
    return List.copyOf(byHeader.values());
  }

  private boolean hasWanted(List<String> header) {
    return wanted.stream()
        .allMatch(name -> header.stream().anyMatch(column -> Format.isNamed(column, name)));
  }

  /** A reading that fails has no columns. If it is the one chosen, the real read says why. */
  private static List<String> header(byte[] head, String name, Dialect dialect) {
    try (CsvRows rows = new CsvRows(new ByteArrayInputStream(head), name, dialect, warning -> {})) {
      return rows.columns();
    } catch (IOException malformed) {
      return List.of();
    }
  }
}
