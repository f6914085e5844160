package io.bloomfold.benchmarks.kernels;

import io.bloomfold.benchmarks.kernels.FilterBenchmark.Phase;
import io.bloomfold.benchmarks.report.Samples;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.RunnerException;

/** Fills filters to their capacity, and looks up absent keys. */
record Workload(Keys.Form form, int capacity, double fpp) {
  /** A contender's results for each key, with one sample from each fork. */
  static final class Results {
    final Contender contender;
    final Map<Phase, Samples> times = new EnumMap<>(Phase.class);
    final Samples rate = new Samples();
    final Samples bits = new Samples();
    final Samples allocated = new Samples();

    Results(Contender contender) {
      this.contender = contender;
    }
  }

  /** Gives the contenders a fork each, in turn, for some rounds. */
  List<Results> measure(List<Contender> contenders, int rounds) throws RunnerException {
    List<Results> all = contenders.stream().map(Results::new).toList();
    for (int round = 0; round < rounds; round++) {
      for (Results results : all) {
        fork(results);
      }
    }
    return all;
  }

  private void fork(Results results) throws RunnerException {
    Contender contender = results.contender;
    List<Phase> cycle = FilterBenchmark.cycle(contender, capacity);
    int warmUps = FilterBenchmark.cycle(contender, 1).size() * (contender.cycles() + 1) / 2;
    int cycles = capacity <= Keys.PER_CALL ? contender.cycles() : 1;
    var options =
        Jmh.singleShots(FilterBenchmark.class, warmUps, cycle.size() * cycles)
            .param("contender", contender.name())
            .param("form", form.name())
            .param("capacity", String.valueOf(capacity))
            .param("fpp", String.valueOf(fpp))
            .jvmArgs(contender.jvmFlags());
    List<IterationResult> shots = List.copyOf(Jmh.fork(options));
    for (Phase phase : cycle.stream().distinct().toList()) {
      List<IterationResult> own =
          IntStream.range(0, shots.size())
              .filter(i -> cycle.get(i % cycle.size()) == phase)
              .mapToObj(shots::get)
              .toList();
      int keys = phase == Phase.LOOK_UP ? Keys.PER_CALL : Math.min(capacity, Keys.PER_CALL);
      results
          .times
          .computeIfAbsent(phase, absent -> new Samples())
          .add(mean(own, shot -> shot.getPrimaryResult().getScore()) / keys);
      if (phase == Phase.LOOK_UP) {
        results.rate.add(mean(own, shot -> Jmh.counter(shot, "hits")) / keys);
        results.bits.add(mean(own, shot -> Jmh.counter(shot, "bits")) / capacity);
      }
    }
    results.allocated.add(mean(shots, shot -> Jmh.counter(shot, "allocated")) / Keys.PER_CALL);
  }

  private static double mean(List<IterationResult> shots, ToDoubleFunction<IterationResult> value) {
    return shots.stream().mapToDouble(value).average().orElseThrow();
  }
}
