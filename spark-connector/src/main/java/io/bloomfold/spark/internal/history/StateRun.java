package io.bloomfold.spark.internal.history;

import static java.util.Objects.requireNonNull;

import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.StagedOutput;
import io.bloomfold.internal.sizing.RateModel;
import io.bloomfold.spark.internal.build.Shuffles;
import io.bloomfold.spark.internal.history.KeyScan.Total;
import io.bloomfold.spark.internal.state.Settings;
import io.bloomfold.spark.internal.state.State;
import io.bloomfold.spark.internal.state.State.Run;
import io.bloomfold.spark.internal.state.StateDirectory;
import io.bloomfold.spark.internal.state.Transaction;
import io.bloomfold.spark.internal.urls.UrlNormalizer;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One batch against a state.
 *
 * @param approximate the share of new keys that may be lost, or null for exact mode
 * @param rules null to compare keys as they are
 */
public record StateRun(
    StateDirectory directory, @Nullable Double approximate, @Nullable UrlNormalizer rules) {
  /** Where a run's rows go. */
  public interface Output {
    /** Returns the directory to publish, or null for an output that is only printed. */
    @Nullable Path target();

    /** Checks that the output may be written, and prepares it. */
    StagedOutput open() throws IOException;

    void write(Dataset<Row> rows, StagedOutput staged) throws IOException;

    /** Refuses a run whose counts cannot be right, before anything is committed. */
    default void check(State.Counts counts) throws IOException {}

    void publish(StagedOutput staged) throws IOException;

    /** Tells the user something that does not stop the run. */
    default void warn(String warning) {
      LoggerFactory.getLogger(StateRun.class).warn(warning);
    }
  }

  /**
   * A finished run.
   *
   * @param repeated whether it had been finished before, so that nothing was done now
   */
  public record Result(Run run, boolean repeated) {}

  /**
   * Publishes the batch's new rows, and records their keys.
   *
   * @param names what the user calls the key's columns
   */
  public Result run(Dataset<Row> rows, List<Attribute> columns, List<String> names, Output output)
      throws IOException {
    KeyColumns key = new KeyColumns(rows, columns);
    if (rules != null && !key.isOneString()) {
      throw new IllegalArgumentException(
          "URL rules need one key column of strings, but the key is " + key.keyType());
    } else if (rows.isStreaming()) {
      throw new IllegalArgumentException("a stream cannot be a batch; call this from foreachBatch");
    }
    Path target = output.target();
    if (target != null
        && (Locations.isWithin(target, directory.root())
            || Locations.isWithin(directory.root(), target))) {
      throw new IOException(
          "the output %s overlaps the state %s; write it somewhere else"
              .formatted(Locations.display(target), directory.name()));
    }
    UrlNormalizer chosen = rules == null ? null : StateRules.choose(rules, directory);
    Settings settings =
        new Settings(
            approximate == null,
            approximate == null ? Settings.EXACT_FPP : approximate,
            key.keyType().toString().toLowerCase(Locale.ROOT),
            names.size() == 1
                ? null
                : names.stream().map(name -> name.strip().toLowerCase(Locale.ROOT)).toList(),
            chosen == null ? Settings.NO_RULES : chosen.id());
    return Transaction.run(
        directory,
        settings,
        transaction -> {
          if (chosen != null && !chosen.equals(rules)) {
            StateRules.tellOfV2Once(directory, output::warn);
          }
          return run(transaction, rows, key, chosen, output);
        });
  }

  private Result run(
      Transaction transaction,
      Dataset<Row> rows,
      KeyColumns key,
      @Nullable UrlNormalizer chosen,
      Output output)
      throws IOException {
    State state = transaction.state();
    transaction.requirePresent(state.keyParts());
    transaction.requirePresent(state.filterParts());
    Path target = output.target();
    Run earlier = target == null ? null : transaction.runAt(target);
    try (StagedOutput staged = earlier == null ? output.open() : null;
        Batch batch = new Batch(rows, key, chosen, approximate == null)) {
      if (earlier != null) {
        return repeat(earlier, batch, requireNonNull(target));
      }
      String name = target == null ? "-" : Locations.display(target);
      requireNotFinished(state, batch, name);
      State next =
          decide(transaction, batch, name, kept -> output.write(kept, requireNonNull(staged)));
      output.check(next.runs().get(next.runs().size() - 1).counts());
      transaction.commit(next, requireNonNull(staged), () -> output.publish(staged));
      return new Result(next.runs().get(next.runs().size() - 1), false);
    }
  }

  private interface Sink {
    void write(Dataset<Row> rows) throws IOException;
  }

  /** Has the shards write their parts, and the sink the new rows. Returns the state with both. */
  private State decide(Transaction transaction, Batch batch, String output, Sink sink)
      throws IOException {
    State state = transaction.state();
    SparkContext context = batch.context();
    long keys = batch.distinctBound();
    long keyed = batch.total(Total.ROWS) - batch.total(Total.KEYLESS);
    long keyBytes = batch.total(Total.ENTRY_BYTES) - keyed * Entries.HEADER_BYTES;
    Layout layout = Layout.of(context, state.settings(), state.stages(), keys, keyBytes);
    ShardJob job = ShardJob.of(context, directory, transaction, layout);
    JavaRDD<byte[]> answers =
        Shuffles.send(
            JavaPairRDD.fromJavaRDD(
                batch.toShards(layout.bits()).mapPartitionsWithIndex(job::decide, false)),
            batch.partitions());
    ShardReport report =
        ShardReport.sum(answers.filter(ShardJob::isReport).collectPartitions(new int[] {0})[0]);
    sink.write(
        batch.keep(answers.filter(answer -> !ShardJob.isReport(answer)).map(ShardJob::numbers)));

    double rate = approximate == null ? 0 : state.expectedFpp() + RateModel.collisionRate(keys) / 2;
    State.Counts counts =
        new State.Counts(
            batch.total(Total.ROWS),
            report.newKeys(),
            report.distinctKeys() - report.newKeys(),
            batch.total(Total.KEYLESS),
            batch.total(Total.UNPARSED),
            report.newKeys() * rate / (1 - rate));
    List<State.KeySet> keySets = new ArrayList<>(state.keySets());
    keySets.addAll(report.keySets(layout, List.of(state.nextRun())));
    String time = Instant.now().truncatedTo(java.time.temporal.ChronoUnit.SECONDS).toString();
    return state
        .with(report.stages(layout), keySets)
        .withRun(
            new Run(
                state.nextRun(),
                UUID.randomUUID().toString(),
                time,
                output,
                batch.identity(),
                counts));
  }

  private static Result repeat(Run earlier, Batch batch, Path target) throws IOException {
    if (!earlier.batch().equals(batch.identity())) {
      throw new IOException(
          "the output %s holds the rows of run %s, from another input, which no later run would give again; name another output"
              .formatted(Locations.display(target), earlier.id()));
    }
    return new Result(earlier, true);
  }

  /** An empty output in the place of one that was moved away would pass for the real one. */
  private static void requireNotFinished(State state, Batch batch, String output)
      throws IOException {
    for (Run run : state.runs()) {
      if (run.output().equals(output)
          && run.batch().equals(batch.identity())
          && run.counts().newRows() > 0) {
        throw new IOException(
            "run %s already wrote this input's new rows to %s; forget that run to get them again"
                .formatted(
                    run.id(), output.equals("-") ? "standard output" : output + ", which is gone"));
      }
    }
  }
}
