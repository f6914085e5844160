package io.bloomfold.cli.internal.local;

import io.bloomfold.KeyHash;
import io.bloomfold.cli.internal.tables.LocalTable;
import io.bloomfold.hadoop.internal.files.Parallel;
import io.bloomfold.hadoop.internal.state.StateBatch;
import io.bloomfold.internal.urls.NormalForm;
import io.bloomfold.internal.urls.RuleSet;
import io.bloomfold.spark.UrlRules;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** One read of a task's keys, which normalizes, hashes and counts them. */
final class KeyReader implements LocalTable.KeyVisitor {
  private final @Nullable RuleSet rules;
  private final Sink sink;
  private long rows;
  private long keyless;
  private long unparsed;
  private long keyBytes;
  private long content;
  private long keylessContent;

  /** Takes the keys of one task, as they are compared. */
  interface Sink {
    void accept(long row, long hash, byte[] bytes, int start, int length) throws IOException;

    default void finish() throws IOException {}
  }

  private KeyReader(@Nullable UrlRules rules, Sink sink) {
    this.rules = rules == null ? null : RuleSet.parse(rules.name());
    this.sink = sink;
  }

  /** Reads all tasks, and returns the totals of each. */
  static List<StateBatch.Totals> over(
      LocalTable table, @Nullable UrlRules rules, int threads, IntFunction<Sink> sinks)
      throws IOException {
    return Parallel.map(
        table.tasks(),
        threads,
        task -> {
          KeyReader reader = new KeyReader(rules, sinks.apply(task));
          table.readKeys(task, reader);
          reader.sink.finish();
          return new StateBatch.Totals(
              reader.rows,
              reader.keyless,
              reader.unparsed,
              reader.keyBytes,
              reader.content,
              reader.keylessContent);
        });
  }

  /** Reading a file does not notice an interrupt, so a task looks every so many rows. */
  static void stopIfInterrupted(long row) throws InterruptedIOException {
    if (row % 4096 == 0 && Thread.interrupted()) {
      throw new InterruptedIOException("interrupted");
    }
  }

  @Override
  public void accept(byte[] bytes, int start, int length) throws IOException {
    long row = rows++;
    stopIfInterrupted(row);
    if (length == 0) {
      keyless++;
      return;
    }
    long hash = KeyHash.of(bytes, start, length);
    content += hash;
    byte[] normal = rules == null ? null : NormalForm.of(bytes, start, length, rules);
    if (normal == null) {
      unparsed += rules == null ? 0 : 1;
      keyBytes += length;
      sink.accept(row, hash, bytes, start, length);
    } else {
      keyBytes += normal.length;
      sink.accept(row, KeyHash.of(normal), normal, 0, normal.length);
    }
  }

  @Override
  public void keyless(long hash) {
    keylessContent += hash;
  }
}
