package io.bloomfold.cli;

import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.cli.internal.tables.TableKeys;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.lines.LineKey;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments of the commands that bring keys to a filter. */
final class FilterAndKeys {
  @Parameters(index = "0", paramLabel = "FILTER", description = FilterFile.DESCRIPTION)
  private String file = "";

  @Parameters(index = "1..*", paramLabel = "INPUT", description = FilterKeyOptions.INPUTS)
  private List<String> inputs = List.of(FilterFile.STANDARD);

  @Option(
      names = "--integers",
      description = "Read each key as a 64-bit integer. A filter that has keys knows this itself.")
  private boolean integers;

  @Mixin private FilterKeyOptions keys = new FilterKeyOptions();

  String file() throws IOException {
    if (file.equals(FilterFile.STANDARD) && inputs.contains(FilterFile.STANDARD)) {
      throw new IOException("the filter and the keys cannot both come from standard input");
    }
    return file;
  }

  boolean isTable() {
    return keys.areOfATable();
  }

  Lines lines(Console console) throws IOException {
    return keys.lines(inputs, console);
  }

  <T> T onSpark(Filter filter, Console console, FilterKeyOptions.TableJob<T> job)
      throws IOException {
    return keys.onSpark(inputs, filter.keyType(), integers, console, job);
  }

  /** Picks the form of line that can match a filter's keys. */
  LineKey key(Filter filter) throws IOException {
    int fields = Access.get().fieldsOf(filter.keyType()).size();
    if (fields > 1) {
      throw new IOException(TableKeys.TOO_FEW_COLUMNS.formatted(fields));
    }
    LineKey key = integers || filter.keyType() == KeyType.INTEGER ? LineKey.INTEGER : LineKey.TEXT;
    filter.keyType().requireCompatible(key.type());
    return key;
  }
}
