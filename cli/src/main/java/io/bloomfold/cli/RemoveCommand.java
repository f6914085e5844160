package io.bloomfold.cli;

import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.internal.AbsentKeys;
import io.bloomfold.internal.Health;
import io.bloomfold.internal.lines.LineKey;
import io.bloomfold.internal.lines.LineReader;
import io.bloomfold.spark.SparkFilters;
import io.bloomfold.spark.SparkKeys;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "remove",
    description = {
      "Remove lines, or a table's column, from a counting filter, and replace its file atomically.",
      "Remove only keys that were added: removing a false positive can erase other keys."
    })
final class RemoveCommand extends Subcommand {
  private static final String ADVICE = "add --skip-absent";

  @Mixin private FilterAndKeys given = new FilterAndKeys();

  @Option(
      names = "--skip-absent",
      description = "Go on although some keys are certainly absent. This can erase other keys.")
  private boolean skipAbsent;

  private long removed;
  private String absent = "";

  @Override
  void run() throws IOException {
    FilterFile.replace(given.file(), console, this::remove);
    console.err().println("removed " + removed + " keys" + absent);
  }

  private Filter remove() throws IOException {
    CountingBloomFilter filter =
        Health.requireCounting(FilterFile.of(given.file(), console).load());
    if (given.isTable()) {
      removed = given.onSpark(filter, console, table -> remove(filter, table.keys()));
    } else {
      remove(filter, given.lines(console));
    }
    return filter;
  }

  private long remove(CountingBloomFilter filter, SparkKeys keys) {
    try {
      return skipAbsent
          ? SparkFilters.removeSkippingAbsent(filter, keys)
          : SparkFilters.removeAll(filter, keys);
    } catch (AbsentKeys e) {
      throw new AbsentKeys("some", ADVICE);
    }
  }

  private void remove(CountingBloomFilter filter, Lines lines) throws IOException {
    LineKey key = given.key(filter);
    // A filter keeps hashes and integers in one space, so one call serves both.
    long count =
        lines.forEachChunk(
            key, line -> isSafe(line, key, filter), values -> removed += filter.removeAll(values));
    absent = "; " + (count - removed) + " were certainly absent";
    if (removed < count && !skipAbsent) {
      throw new AbsentKeys(count - removed + " of " + count, ADVICE);
    }
  }

  /** To remove the form of a line that was not added could erase other keys. */
  private boolean isSafe(LineReader line, LineKey key, Filter filter) {
    boolean unsure = key.mightBeHeldWithMark(line, filter);
    if (unsure) {
      console.warn(
          line.where()
              + ": not removed, since the filter may hold this line with its byte-order mark");
    }
    return !unsure;
  }
}
