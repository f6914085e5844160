package io.bloomfold.benchmarks.kernels;

import io.bloomfold.Shape;
import io.bloomfold.benchmarks.kernels.FilterBenchmark.Phase;
import io.bloomfold.benchmarks.report.Table;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.RunnerException;

/** Look-ups as a filter outgrows each of the CPU's caches. */
public final class SizeSweep {
  private static final double FPP = 0.01;
  private static final List<Contender> CONTENDERS =
      List.of(Contender.BATCH, Contender.BLOOMFOLD, Contender.FASTFILTER, Contender.READ_FLOOR);

  private SizeSweep() {}

  public static void run(int rounds) throws RunnerException {
    Table.start(
        "Look-ups by the filter's size, in ns",
        Stream.concat(Stream.of("Keys"), CONTENDERS.stream().map(contender -> contender.title))
            .toArray(String[]::new));
    for (int keys = 10_000; keys <= 100_000_000; keys *= 10) {
      String size =
          String.format(
              Locale.ROOT, "%,d in %,d KB", keys, Shape.of(keys, FPP).sizeInBytes() / 1000);
      Stream<String> times =
          new Workload(Keys.Form.LONGS, keys, FPP)
              .measure(CONTENDERS, rounds).stream()
                  .map(results -> String.valueOf(results.times.get(Phase.LOOK_UP)));
      Table.row(Stream.concat(Stream.of(size), times).toArray(String[]::new));
    }
  }
}
