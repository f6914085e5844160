package io.bloomfold.benchmarks.kernels;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/**
 * Times calls of a million keys, one call to an iteration. A cycle makes an empty filter, fills it
 * to its capacity, looks up absent keys, which is the peers' fastest case, and removes keys if it
 * can. So adds never meet an overfilled filter, and look-ups always meet a full one.
 */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
public class FilterBenchmark {

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  @Param("BLOOMFOLD")
  public Contender contender;

  @Param("LONGS")
  public Keys.Form form;

  @Param("1000000")
  public int capacity;

  @Param("0.01")
  public double fpp;

  private Subject subject;
  private Keys first;
  private Keys absent;
  private Keys keys;
  private Phase phase;
  private boolean measuring;
  private int step;
  private long bits;

  enum Phase {
    ADD,
    LOOK_UP,
    REMOVE
  }

  /** What an iteration did, besides taking time. */
  @State(Scope.Thread)
  @AuxCounters(AuxCounters.Type.EVENTS)
  public static class Outcome {
    public long hits;
    public long allocated;
    public long bits;
  }

  /** Returns what each iteration of a cycle does. */
  static List<Phase> cycle(Contender contender, int capacity) {
    int millions = Math.max(1, capacity / Keys.PER_CALL);
    List<Phase> phases = new ArrayList<>(Collections.nCopies(millions, Phase.ADD));
    phases.addAll(Collections.nCopies(Math.max(1, millions / 5), Phase.LOOK_UP));
    phases.addAll(Collections.nCopies(contender.removes() ? 1 : 0, Phase.REMOVE));
    return phases;
  }

  @Setup(Level.Trial)
  public void makeKeys() {
    first = new Keys(form, 0, Math.min(capacity, Keys.PER_CALL));
    absent = new Keys(form, -1, Keys.PER_CALL);
    // Settles the keys in the old generation, so that no timed collection has to copy them.
    System.gc();
  }

  /** Warms up on filters of a million keys, since a large cycle is too long to repeat. */
  @Setup(Level.Iteration)
  public void nextStep(IterationParams iteration) {
    boolean starting = !measuring && iteration.getType() == IterationType.MEASUREMENT;
    measuring |= starting;
    int size = measuring ? capacity : Math.min(capacity, Keys.PER_CALL);
    List<Phase> cycle = cycle(contender, size);
    if (starting || subject == null || ++step == cycle.size()) {
      step = 0;
      subject = contender.create(form, size, fpp);
    }
    phase = cycle.get(step);
    if (step == cycle.indexOf(Phase.LOOK_UP)) {
      bits = subject.sizeInBits();
    }
    keys = size > Keys.PER_CALL ? first.renumber(step) : phase == Phase.LOOK_UP ? absent : first;
  }

  @Benchmark
  public void call(Outcome outcome) {
    long before = THREADS.getCurrentThreadAllocatedBytes();
    switch (phase) {
      case ADD -> contender.addAll(subject, keys);
      case LOOK_UP -> outcome.hits = subject.testAll(keys);
      case REMOVE -> subject.removeAll(keys);
    }
    outcome.allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
    outcome.bits = bits;
  }
}
