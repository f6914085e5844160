package io.bloomfold.benchmarks.kernels;

import io.bloomfold.benchmarks.kernels.FilterBenchmark.Phase;
import io.bloomfold.benchmarks.kernels.Workload.Results;
import io.bloomfold.benchmarks.report.Samples;
import io.bloomfold.benchmarks.report.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.RunnerException;

/** One table of {@link FilterBenchmark}: filters side by side, with the first as the reference. */
public record FilterRace(String title, Workload workload, String contenders) {
  private static final int MILLION = 1_000_000;

  public static Map<String, FilterRace> all() {
    String peers = " PARQUET DATASKETCHES SPARK GUAVA";
    Workload longs = new Workload(Keys.Form.LONGS, MILLION, 0.01);
    return Map.of(
        "longs",
        new FilterRace(
            "1M longs", longs, "BLOOMFOLD BATCH READ_FLOOR FASTFILTER SCALAR SCALAR_BATCH" + peers),
        "large",
        new FilterRace(
            "100M longs",
            new Workload(Keys.Form.LONGS, 100 * MILLION, 0.01),
            "BATCH READ_FLOOR FASTFILTER BLOOMFOLD"),
        "strict",
        new FilterRace(
            "100M longs at 1e-6",
            new Workload(Keys.Form.LONGS, 100 * MILLION, 1e-6),
            "BATCH READ_FLOOR SPARK"),
        "strings",
        new FilterRace(
            "1M URLs as `String`",
            new Workload(Keys.Form.STRINGS, MILLION, 0.01),
            "BLOOMFOLD BATCH PLAIN_JVM HASH_FLOOR" + peers),
        "bytes",
        new FilterRace(
            "1M URLs as `byte[]`",
            new Workload(Keys.Form.BYTES, MILLION, 0.01),
            "BATCH HASH_FLOOR BLOOMFOLD DATASKETCHES SPARK"),
        "bytes-large",
        new FilterRace(
            "100M URLs as `byte[]`",
            new Workload(Keys.Form.BYTES, 100 * MILLION, 0.01),
            "BATCH HASH_FLOOR DATASKETCHES SPARK"),
        "counting",
        new FilterRace(
            "Counting filters, 1M longs",
            longs,
            "COUNTING BLOOMFOLD COUNTING_BATCH COUNTING_FLOOR COMMONS_COUNTING HADOOP_COUNTING"),
        "counting-large",
        new FilterRace(
            "Counting filters, 100M longs",
            new Workload(Keys.Form.LONGS, 100 * MILLION, 0.01),
            "COUNTING_FLOOR COUNTING_BATCH"),
        "scalable",
        new FilterRace(
            "Scalable filters, grown from 1,000 to 1M longs",
            longs,
            "BLOOMFOLD SCALABLE SCALABLE_BATCH HADOOP_DYNAMIC"),
        "concurrent",
        new FilterRace(
            "Two threads adding 1M longs", longs, "CONCURRENT BLOOMFOLD GUAVA_CONCURRENT"));
  }

  /** Races the given contenders, or the usual ones if there are none. */
  public void run(int rounds, List<Contender> given) throws RunnerException {
    List<Contender> usual = Stream.of(contenders.split(" ", -1)).map(Contender::valueOf).toList();
    List<Results> all = workload.measure(given.isEmpty() ? usual : given, rounds);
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
      cells.addAll(results.contender.isFloor() ? List.of("", "", "") : costs(results));
      Table.row(cells.toArray(String[]::new));
    }
  }

  private List<String> costs(Results results) {
    double rate = results.rate.median();
    return List.of(
        workload.fpp() < 0.001
            ? Table.number(rate * 1e6, 2) + "e-6"
            : Table.number(100 * rate, 2) + "%",
        Table.number(results.bits.median(), 1),
        Table.number(results.allocated.median(), 1) + " B");
  }

  private static String heading(Phase phase) {
    return switch (phase) {
      case ADD -> "Add, ns";
      case LOOK_UP -> "Look-up, ns";
      case REMOVE -> "Remove, ns";
    };
  }
}
