package io.bloomfold.benchmarks.kernels;

import java.util.Collection;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Runs one JMH fork at a time. JMH would run all of a contender's forks in a row; taking turns
 * spreads a shared machine's slow spells over all contenders.
 */
final class Jmh {
  private Jmh() {}

  static ChainedOptionsBuilder singleShots(Class<?> benchmark, int warmUps, int shots) {
    return new OptionsBuilder()
        .include(benchmark.getName())
        .mode(Mode.SingleShotTime)
        .timeUnit(TimeUnit.NANOSECONDS)
        .warmupIterations(warmUps)
        .measurementIterations(shots)
        .forks(1)
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT);
  }

  static Collection<IterationResult> fork(ChainedOptionsBuilder options) throws RunnerException {
    return new Runner(options.build()).runSingle().getAggregatedResult().getIterationResults();
  }

  static double counter(IterationResult iteration, String name) {
    var result = iteration.getSecondaryResults().get(name);
    return Objects.requireNonNull(result, "JMH reported no counter " + name).getScore();
  }
}
