package io.bloomfold.spark.internal.state;

import io.bloomfold.hadoop.internal.files.DirectoryOutput;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.Output;
import io.bloomfold.hadoop.internal.state.Settings;
import io.bloomfold.hadoop.internal.state.State;
import io.bloomfold.hadoop.internal.state.State.Run;
import io.bloomfold.hadoop.internal.state.StateStore;
import io.bloomfold.hadoop.internal.state.Transaction;
import io.bloomfold.internal.sizing.RateModel;
import io.bloomfold.spark.internal.shuffle.Shuffles;
import io.bloomfold.spark.internal.state.KeyScan.Totals;
import io.bloomfold.spark.internal.urls.UrlNormalizer;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.jspecify.annotations.Nullable;

/**
 * One batch against a state.
 *
 * @param rules null where keys are not URLs
 * @param warnings takes what the user should know, and does not stop the run
 */
public record StateRun(
    StateStore store,
    Mode mode,
    @Nullable UrlNormalizer rules,
    Output output,
    Consumer<String> warnings) {
  /** Writes a run's rows into the output's draft, and may still refuse the run. */
  public interface Sink {
    void write(Dataset<Row> rows, Run run) throws IOException;
  }

  /** A run that counts. If it had finished earlier, nothing was done now. */
  public record Result(Run run, boolean finishedEarlier) {}

  /** Publishes the batch's new rows, and records their keys. */
  public Result execute(Dataset<Row> rows, List<Attribute> columns, Sink sink) throws IOException {
    KeyColumns key = new KeyColumns(rows, columns);
    if (rules != null && !key.isOneString()) {
      throw new IllegalArgumentException(
          "URL rules need one key column of strings, but the key is " + key.keyType());
    } else if (rows.isStreaming()) {
      throw new IllegalArgumentException("a stream cannot be a batch; call this from foreachBatch");
    } else if (output instanceof DirectoryOutput directory
        && (Locations.isWithin(directory.target(), store.root())
            || Locations.isWithin(store.root(), directory.target()))) {
      throw new IOException(
          "the output %s overlaps the state %s; write it somewhere else"
              .formatted(output.name(), store.name()));
    }
    Optional<State> current = store.current().map(StateStore.Version::state);
    Optional<Settings> fixed = current.filter(State::hasSettings).map(State::settings);
    UrlNormalizer chosen = rules == null ? null : StateRules.choose(rules, fixed, store);
    List<String> names =
        columns.stream().map(column -> column.name().strip().toLowerCase(Locale.ROOT)).toList();
    Settings settings =
        new Settings(
            mode instanceof Mode.Exact,
            rate(fixed),
            key.keyType().toString().toLowerCase(Locale.ROOT),
            names.size() == 1 ? null : names,
            chosen == null ? Settings.NO_RULES : chosen.id());
    if (current.isEmpty()) {
      store.create(settings);
    }
    return Transaction.on(
        store,
        transaction -> {
          State state =
              transaction.state().hasSettings() ? transaction.state() : State.empty(settings);
          state.settings().requireSame(settings, store.name());
          if (chosen != null && !chosen.equals(rules)) {
            StateRules.tellOfV2Once(store, warnings);
          }
          transaction.requirePresent(state.keyFiles());
          transaction.requirePresent(state.filterFiles());
          Optional<Run> earlier =
              output instanceof DirectoryOutput directory
                  ? state.run(directory.token())
                  : Optional.empty();
          try (Output opened = earlier.isEmpty() ? output.open() : output;
              Batch batch = new Batch(rows, key, chosen, settings.exact())) {
            if (earlier.isPresent()) {
              return repeat(earlier.get(), batch, (DirectoryOutput) output);
            }
            requireNotFinished(state, batch, output.name());
            State next = decide(state, transaction.directory(), batch, sink);
            transaction.commit(next, opened);
            return new Result(next.lastRun(), false);
          }
        });
  }

  private double rate(Optional<Settings> fixed) {
    double own =
        fixed
            .filter(settings -> !settings.exact())
            .map(Settings::fpp)
            .orElse(Settings.APPROXIMATE_FPP);
    return mode instanceof Mode.Approximate asked ? asked.fpp().orElse(own) : Settings.EXACT_FPP;
  }

  /** Has the shards write their files, and the sink the new rows. Returns the state with both. */
  private State decide(State state, String directory, Batch batch, Sink sink) throws IOException {
    long keys = batch.distinctBound();
    Layout layout =
        Layout.of(
            batch.context(), state.settings(), state.stages(), keys, batch.total(Totals::keyBytes));
    ShardJob job = ShardJob.of(batch.context(), store, directory, state, layout);
    int partitions = batch.partitions();
    JavaRDD<byte[]> answers =
        Shuffles.send(
            JavaPairRDD.fromJavaRDD(
                batch
                    .toShards(layout.bits())
                    .mapPartitionsWithIndex(
                        (shard, chunks) -> job.decide(shard, chunks, partitions), false)),
            partitions + 1);
    ShardReport report = ShardReport.sum(answers.collectPartitions(new int[] {partitions})[0]);

    double rate =
        state.settings().exact() ? 0 : state.expectedFpp() + RateModel.collisionRate(keys) / 2;
    State.Counts counts =
        new State.Counts(
            batch.total(Totals::rows),
            report.newKeys(),
            report.distinctKeys() - report.newKeys(),
            batch.total(Totals::keyless),
            batch.total(Totals::unparsed),
            report.newKeys() * rate / (1 - rate));
    String token = UUID.randomUUID().toString();
    Supplier<Run> run =
        () ->
            new Run(
                state.nextRun(),
                token,
                Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                output.name(),
                batch.identity(),
                counts);
    sink.write(batch.keep(answers), run.get());
    List<State.KeySet> keySets = new ArrayList<>(state.keySets());
    keySets.addAll(report.keySets(layout, List.of(state.nextRun())));
    // The run is made again, so that its time is that of the commit.
    return state.with(report.stages(layout), keySets).withRun(run.get());
  }

  private static Result repeat(Run earlier, Batch batch, DirectoryOutput output)
      throws IOException {
    output.finishEarlier();
    if (!earlier.batch().equals(batch.identity())) {
      throw new IOException(
          "the output %s holds the rows of run %s, from another input, which no later run would give again; name another output"
              .formatted(output.name(), earlier.id()));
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
