package io.bloomfold.benchmarks.kernels;

import io.bloomfold.benchmarks.kernels.FilterBenchmark.Phase;
import io.bloomfold.benchmarks.report.Samples;
import io.bloomfold.benchmarks.report.Table;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.RunnerException;

/** One table of {@link FilterBenchmark}: filters side by side, with the first as the reference. */
public record FilterRace(String title, Keys.Form form, int millions, List<Contender> contenders) {
  private FilterRace(String title, Keys.Form form, int millions, String contenders) {
    this(
        title,
        form,
        millions,
        Stream.of(contenders.split(" ", -1)).map(Contender::valueOf).toList());
  }

  public static Map<String, FilterRace> all() {
    String peers = " PARQUET DATASKETCHES SPARK GUAVA";
    Keys.Form longs = Keys.Form.LONGS;
    return Map.of(
        "longs",
            new FilterRace(
                "1M longs, one key per call",
                longs,
                1,
                "BLOOMFOLD FASTFILTER BLOOMFOLD_SCALAR" + peers),
        "large",
            new FilterRace(
                "100M longs", longs, 100, "BLOOMFOLD_BATCH FASTFILTER BLOOMFOLD" + peers),
        "strings",
            new FilterRace(
                "1M URLs as `String`",
                Keys.Form.STRINGS,
                1,
                "BLOOMFOLD BLOOMFOLD_BATCH BLOOMFOLD_PLAIN_JVM" + peers),
        "bytes",
            new FilterRace(
                "1M URLs as `byte[]`", Keys.Form.BYTES, 1, "BLOOMFOLD BLOOMFOLD_BATCH" + peers),
        "counting",
            new FilterRace(
                "Counting filters, 1M longs",
                longs,
                1,
                "COUNTING BLOOMFOLD COMMONS_COUNTING HADOOP_COUNTING"),
        "scalable",
            new FilterRace(
                "Scalable filters, grown from 1,000 to 1M longs",
                longs,
                1,
                "SCALABLE HADOOP_DYNAMIC"),
        "concurrent",
            new FilterRace("Two threads adding 1M longs", longs, 1, "CONCURRENT GUAVA_CONCURRENT"));
  }

  public void run(int rounds) throws RunnerException {
    List<Results> all = contenders.stream().map(Results::new).toList();
    for (int round = 0; round < rounds; round++) {
      for (Results results : all) {
        fork(results);
      }
    }
    Results reference = all.get(0);
    List<String> columns = new ArrayList<>(List.of("Filter"));
    reference.times.keySet().forEach(phase -> columns.addAll(List.of(heading(phase), "Ratio")));
    columns.addAll(List.of("Rate", "Bits per key", "Allocated per key"));
    Table.start(title, columns.toArray(String[]::new));
    for (Results results : all) {
      List<String> cells = new ArrayList<>(List.of(results.contender.title));
      reference.times.forEach(
          (phase, first) -> {
            Samples time = results.times.get(phase);
            cells.addAll(
                time == null ? List.of("", "") : List.of(time.toString(), time.ratioTo(first)));
          });
      cells.add(Table.number(100 * results.rate.median(), 2) + "%");
      cells.add(Table.number(results.bits.median() / millions, 1));
      cells.add(Table.number(results.allocated.median(), 1) + " B");
      Table.row(cells.toArray(String[]::new));
    }
  }

  private static String heading(Phase phase) {
    return switch (phase) {
      case ADD -> "Add, ns";
      case LOOK_UP -> "Look-up, ns";
      case REMOVE -> "Remove, ns";
    };
  }

  private void fork(Results results) throws RunnerException {
    Contender contender = results.contender;
    List<Phase> cycle = FilterBenchmark.cycle(contender, millions);
    int warmUps = FilterBenchmark.cycle(contender, 1).size() * (contender.cycles() + 1) / 2;
    var options =
        Jmh.singleShots(
                FilterBenchmark.class,
                warmUps,
                cycle.size() * (millions == 1 ? contender.cycles() : 1))
            .param("contender", contender.name())
            .param("form", form.name())
            .param("millions", String.valueOf(millions))
            .jvmArgs(contender.jvmFlags());
    List<IterationResult> shots = List.copyOf(Jmh.fork(options));
    for (Phase phase : cycle.stream().distinct().toList()) {
      List<IterationResult> own =
          IntStream.range(0, shots.size())
              .filter(i -> cycle.get(i % cycle.size()) == phase)
              .mapToObj(shots::get)
              .toList();
      results
          .times
          .computeIfAbsent(phase, absent -> new Samples())
          .add(perKey(own, shot -> shot.getPrimaryResult().getScore()));
      if (phase == Phase.LOOK_UP) {
        results.rate.add(perKey(own, shot -> Jmh.counter(shot, "hits")));
        results.bits.add(perKey(own, shot -> Jmh.counter(shot, "bits")));
      }
    }
    results.allocated.add(perKey(shots, shot -> Jmh.counter(shot, "allocated")));
  }

  private static double perKey(
      List<IterationResult> shots, ToDoubleFunction<IterationResult> value) {
    return shots.stream().mapToDouble(value).average().orElseThrow() / Keys.PER_CALL;
  }

  /** A contender's results, with one sample from each fork. */
  private static final class Results {
    final Contender contender;
    final Map<Phase, Samples> times = new EnumMap<>(Phase.class);
    final Samples rate = new Samples();
    final Samples bits = new Samples();
    final Samples allocated = new Samples();

    Results(Contender contender) {
      this.contender = contender;
    }
  }
}
