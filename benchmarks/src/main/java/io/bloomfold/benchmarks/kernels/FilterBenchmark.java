package io.bloomfold.benchmarks.kernels;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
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
 * to its capacity, and then looks up absent keys, which is the peers' fastest case. So adds never
 * meet an overfilled filter, and look-ups always meet a full one.
 */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
public class FilterBenchmark {
  static final double FPP = 0.01;

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  @Param("BLOOMFOLD")
  public Contender contender;

  @Param("LONGS")
  public Keys.Form form;

  @Param("1")
  public int millions;

  private Subject subject;
  private Keys first;
  private Keys absent;
  private Keys keys;
  private boolean measuring;
  private int capacity;
  private int step;

  /** What an iteration did, besides taking time. */
  @State(Scope.Thread)
  @AuxCounters(AuxCounters.Type.EVENTS)
  public static class Outcome {
    public long added;
    public long hits;
    public long allocated;
    public long bits;
  }

  /** Returns the iterations in one cycle. */
  static int cycle(int millions) {
    return millions + Math.max(1, millions / 5);
  }

  @Setup(Level.Trial)
  public void makeKeys() {
    first = new Keys(form, 0);
    absent = new Keys(form, -1);
    // Settles the keys in the old generation, so that no timed collection has to copy them.
    System.gc();
  }

  /** Warms up on filters of a million keys, since a large cycle is too long to repeat. */
  @Setup(Level.Iteration)
  public void nextStep(IterationParams iteration) {
    boolean starting = !measuring && iteration.getType() == IterationType.MEASUREMENT;
    measuring |= starting;
    capacity = measuring ? millions : 1;
    if (starting || subject == null || ++step == cycle(capacity)) {
      step = 0;
      subject = contender.create(form, capacity * Keys.PER_CALL, FPP);
    }
    keys = capacity > 1 ? new Keys(form, step) : step == 0 ? first : absent;
  }

  @Benchmark
  public void call(Outcome outcome) {
    long before = THREADS.getCurrentThreadAllocatedBytes();
    if (step < capacity) {
      subject.addAll(keys);
      outcome.added = Keys.PER_CALL;
    } else {
      outcome.added = 0;
      outcome.hits = subject.testAll(keys);
    }
    outcome.allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
    outcome.bits = subject.sizeInBits();
  }
}
