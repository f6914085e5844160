package io.bloomfold.cli;

import static java.util.Objects.requireNonNull;

import io.bloomfold.cli.internal.formats.Dialect;
import io.bloomfold.cli.internal.formats.Dialect.Escape;
import io.bloomfold.cli.internal.formats.DialectChoice;
import io.bloomfold.cli.internal.formats.Format;
import io.bloomfold.cli.internal.tables.InputTable;
import io.bloomfold.hadoop.internal.files.InputFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options of every command that reads tables. */
final class TableOptions {
  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "lines, csv, tsv, jsonl or parquet (default: by the files' extension).")
  private @Nullable Format format;

  @Option(
      names = "--delimiter",
      paramLabel = "CHAR",
      converter = Arguments.Delimiter.class,
      description =
          "What separates CSV fields: one character, or \"tab\" (default: the one that gives the key's columns).")
  private @Nullable Character delimiter;

  @Option(
      names = "--escape",
      paramLabel = "ESCAPE",
      split = ",",
      converter = Arguments.QuoteEscape.class,
      description =
          "What comes before a quote inside a CSV value: quote (the default), or backslash, as Spark writes. For join, one for both sides or one each.")
  private List<Escape> escapes = new ArrayList<>();

  @Option(
      names = "--skip-lines",
      paramLabel = "N",
      split = ",",
      converter = Arguments.LineCount.class,
      description =
          "Lines above the header of each CSV or TSV file. For join, one number for both sides or one each.")
  private List<Integer> skippedLines = new ArrayList<>();

  @Spec(Spec.Target.MIXEE)
  private @Nullable CommandSpec spec;

  boolean anyGiven() {
    return format != null || !dialectOptions().isEmpty();
  }

  /**
   * Finds a table's files and dialect, without starting Spark.
   *
   * @param columns those that the user named
   */
  InputTable table(
      List<String> arguments, List<String> columns, Configuration conf, Console console)
      throws IOException {
    return find(List.of(arguments), columns, conf, console).get(0);
  }

  /** Finds the two sides of a join. */
  List<InputTable> tables(
      String left, String right, List<String> columns, Configuration conf, Console console)
      throws IOException {
    return find(List.of(List.of(left), List.of(right)), columns, conf, console);
  }

  private List<InputTable> find(
      List<List<String>> sides, List<String> columns, Configuration conf, Console console)
      throws IOException {
    if (Math.max(escapes.size(), skippedLines.size()) > sides.size()) {
      throw new ParameterException(
          requireNonNull(spec).commandLine(),
          "--escape and --skip-lines take one value, or in join one for each side");
    }
    List<InputTable> tables = new ArrayList<>();
    for (int side = 0; side < sides.size(); side++) {
      tables.add(find(sides.get(side), choice(side, sides.size(), columns), conf, console));
    }
    warnOfUnused(tables, console);
    return tables;
  }

  private void warnOfUnused(List<InputTable> tables, Console console) {
    List<InputTable> others =
        tables.stream().filter(table -> !table.format().isDelimited()).toList();
    String reason =
        others.stream()
            .map(
                table ->
                    table.name() + " is read as " + table.format().name().toLowerCase(Locale.ROOT))
            .collect(Collectors.joining(" and ", "it is for CSV and TSV, but ", ""));
    if (others.size() == tables.size()) {
      dialectOptions().forEach(option -> console.warnUnused(option, reason));
    } else if (!others.isEmpty()) {
      // One side of a join is delimited. The other's value may be there only to hold its place.
      int side = tables.indexOf(others.get(0));
      if (skippedLines.size() > 1 && skippedLines.get(side) > 0) {
        console.warnUnused("one side's --skip-lines", reason);
      }
      if (escapes.size() > 1 && escapes.get(side) != Escape.QUOTE) {
        console.warnUnused("one side's --escape", reason);
      }
    }
  }

  private InputTable find(
      List<String> arguments, DialectChoice choice, Configuration conf, Console console)
      throws IOException {
    if (arguments.contains(FilterFile.STANDARD)) {
      throw new IOException("Spark reads its input more than once; save standard input to a file");
    }
    InputFiles input = new InputFiles(arguments, conf);
    Format found = format != null ? format : Format.of(input);
    Format chosen =
        delimiter != null && format == null && found == Format.LINES ? Format.CSV : found;
    Dialect dialect = chosen.isDelimited() ? choice.of(input, chosen) : Dialect.usualFor(chosen);
    String name = arguments.get(0) + (arguments.size() > 1 ? " ..." : "");
    return new InputTable(name, input, chosen, dialect, console::warn);
  }

  private DialectChoice choice(int side, int sides, List<String> columns) {
    return new DialectChoice(
        delimiter,
        escapes.isEmpty() ? null : ofSide(escapes, side),
        skippedLines(side),
        columns,
        lines ->
            IntStream.range(0, sides)
                .mapToObj(each -> String.valueOf(each == side ? lines : skippedLines(each)))
                .collect(Collectors.joining(",", "--skip-lines ", "")));
  }

  private int skippedLines(int side) {
    return skippedLines.isEmpty() ? 0 : ofSide(skippedLines, side);
  }

  private static <T> T ofSide(List<T> values, int side) {
    return values.get(Math.min(side, values.size() - 1));
  }

  /** Returns those that were given of the options that describe delimited files. */
  private List<String> dialectOptions() {
    return Stream.of("--delimiter", "--escape", "--skip-lines")
        .filter(requireNonNull(spec).commandLine().getParseResult()::hasMatchedOption)
        .toList();
  }
}
