package io.bloomfold.benchmarks.kernels;

import static io.bloomfold.benchmarks.kernels.Contender.BLOOMFOLD;
import static io.bloomfold.benchmarks.kernels.Contender.BLOOMFOLD_BATCH;
import static io.bloomfold.benchmarks.kernels.Contender.BLOOMFOLD_SCALAR;
import static io.bloomfold.benchmarks.kernels.Contender.DATASKETCHES;
import static io.bloomfold.benchmarks.kernels.Contender.FASTFILTER;
import static io.bloomfold.benchmarks.kernels.Contender.GUAVA;
import static io.bloomfold.benchmarks.kernels.Contender.PARQUET;
import static io.bloomfold.benchmarks.kernels.Contender.SPARK;

import io.bloomfold.benchmarks.report.Samples;
import io.bloomfold.benchmarks.report.Table;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.RunnerException;

/** One table of {@link FilterBenchmark}: filters side by side, with the first as the reference. */
public record FilterRace(String title, Keys.Form form, int millions, List<Contender> contenders) {
  private static final int WARM_UP_CYCLES = 8;
  private static final int SMALL_CYCLES = 15;

  public static Map<String, FilterRace> all() {
    List<Contender> small =
        List.of(BLOOMFOLD, FASTFILTER, BLOOMFOLD_SCALAR, PARQUET, DATASKETCHES, SPARK, GUAVA);
    List<Contender> large =
        List.of(BLOOMFOLD_BATCH, FASTFILTER, BLOOMFOLD, PARQUET, DATASKETCHES, SPARK, GUAVA);
    List<Contender> urls = List.of(BLOOMFOLD, BLOOMFOLD_BATCH, PARQUET, DATASKETCHES, SPARK, GUAVA);
    List<Contender> strings =
        List.of(
            BLOOMFOLD,
            BLOOMFOLD_BATCH,
            Contender.BLOOMFOLD_PLAIN_JVM,
            PARQUET,
            DATASKETCHES,
            SPARK,
            GUAVA);
    return Map.of(
        "longs", new FilterRace("1M longs, one key per call", Keys.Form.LONGS, 1, small),
        "large", new FilterRace("100M longs", Keys.Form.LONGS, 100, large),
        "strings", new FilterRace("1M URLs as `String`", Keys.Form.STRINGS, 1, strings),
        "bytes", new FilterRace("1M URLs as `byte[]`", Keys.Form.BYTES, 1, urls));
  }

  public void run(int rounds) throws RunnerException {
    List<Results> all = contenders.stream().map(Results::new).toList();
    for (int round = 0; round < rounds; round++) {
      for (Results results : all) {
        fork(results);
      }
    }
    Table.start(
        title,
        "Filter",
        "Add, ns",
        "Ratio",
        "Look-up, ns",
        "Ratio",
        "Rate",
        "Bits per key",
        "Allocated per key");
    Results reference = all.get(0);
    for (Results results : all) {
      Table.row(
          results.contender.title,
          results.add.toString(),
          results.add.ratioTo(reference.add),
          results.lookUp.toString(),
          results.lookUp.ratioTo(reference.lookUp),
          Table.number(100 * results.rate.median(), 2) + "%",
          Table.number(results.bitsPerKey, 1),
          Table.number(results.allocated.median(), 1) + " B");
    }
  }

  private void fork(Results results) throws RunnerException {
    int shots = FilterBenchmark.cycle(millions) * (millions == 1 ? SMALL_CYCLES : 1);
    var options =
        Jmh.singleShots(FilterBenchmark.class, WARM_UP_CYCLES * FilterBenchmark.cycle(1), shots)
            .param("contender", results.contender.name())
            .param("form", form.name())
            .param("millions", String.valueOf(millions))
            .jvmArgs(results.contender.jvmFlags());
    Total adds = new Total();
    Total lookUps = new Total();
    Total hits = new Total();
    Total allocated = new Total();
    for (IterationResult shot : Jmh.fork(options)) {
      boolean adding = Jmh.counter(shot, "added") > 0;
      (adding ? adds : lookUps).add(shot.getPrimaryResult().getScore());
      if (!adding) {
        hits.add(Jmh.counter(shot, "hits"));
      }
      allocated.add(Jmh.counter(shot, "allocated"));
      results.bitsPerKey = Jmh.counter(shot, "bits") / millions / Keys.PER_CALL;
    }
    results.add.add(adds.perKey());
    results.lookUp.add(lookUps.perKey());
    results.rate.add(hits.perKey());
    results.allocated.add(allocated.perKey());
  }

  /** A sum over the calls of one fork. */
  private static final class Total {
    private double sum;
    private int calls;

    void add(double value) {
      sum += value;
      calls++;
    }

    double perKey() {
      return sum / calls / Keys.PER_CALL;
    }
  }

  /** A contender's results, with one sample from each fork. */
  private static final class Results {
    final Contender contender;
    final Samples add = new Samples();
    final Samples lookUp = new Samples();
    final Samples rate = new Samples();
    final Samples allocated = new Samples();
    double bitsPerKey;

    Results(Contender contender) {
      this.contender = contender;
    }
  }
}
