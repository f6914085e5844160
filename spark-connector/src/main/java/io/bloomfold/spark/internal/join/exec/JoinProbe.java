package io.bloomfold.spark.internal.join.exec;

import io.bloomfold.KeyType;
import io.bloomfold.spark.internal.probe.KeyLookup;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** One use of a join's filter. It counts rows, and may pause while most of them pass. */
public final class JoinProbe implements KeyLookup {
  private static final long serialVersionUID = 1;

  /** The pass rate is judged after this many tests. */
  private static final int WINDOW = 1 << 12;

  /** Pauses double up to this many rows, since the keys of a sorted file may change later. */
  private static final int LONGEST_PAUSE = 1 << 18;

  private final StageFilter filter;
  private final String title;
  private final int mostPasses;
  private final boolean inverse;
  private final ProbeMetrics metrics;
  private final transient ProbeFigures figures;

  private transient @Nullable KeySet keys;
  private transient boolean testing;
  private transient int window;
  private transient int rowsLeft;
  private transient int passes;
  private transient int pause;

  private JoinProbe(
      StageFilter filter,
      String title,
      int mostPasses,
      boolean inverse,
      ProbeMetrics metrics,
      ProbeFigures figures) {
    this.figures = figures;
    this.filter = filter;
    this.title = title;
    this.mostPasses = mostPasses;
    this.inverse = inverse;
    this.metrics = metrics;
  }

  /** Returns a probe that tests every row, so that all rows of a key get the same answer. */
  public static JoinProbe exact(
      StageFilter filter, String title, ProbeMetrics metrics, ProbeFigures figures) {
    return new JoinProbe(filter, title, WINDOW, false, metrics, figures);
  }

  /** Returns a probe that lets rows through untested while more than a share of them pass. */
  public JoinProbe pausingAbove(double passRate) {
    return new JoinProbe(filter, title, (int) (passRate * WINDOW), inverse, metrics, figures);
  }

  /** Returns the probe that passes just the rows that an exact one drops. */
  public JoinProbe inverse(SparkContext context) {
    return new JoinProbe(
        filter,
        "not " + title,
        WINDOW,
        true,
        ProbeMetrics.of(context),
        new ProbeFigures(context, 0, false));
  }

  @Override
  @SuppressWarnings("NullAway") // The keys are loaded whenever it is testing.
  public boolean test(long value) {

    if (--rowsLeft < 0) {
      nextWindow();
    }
    if (testing && keys.mightContain(value) == inverse) {
      return false;
    }
    passes++;

    return true;
  }

  /** Takes the keys of the rows that come next, as ints or longs. It changes no answer. */
  public void lookAhead(ColumnVector column, int rows) {
    if (keys != null) {
      keys.lookAhead(column, rows);
    }
  }

  private void nextWindow() {
    if (keys == null) {
      keys = filter.load();
      TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> count());
    }
    count();
    boolean useless = testing && passes > mostPasses;
    if (testing) {
      pause = useless ? Math.min(LONGEST_PAUSE, 2 * pause + WINDOW) : 0;
    }
    testing = !useless;
    window = useless ? pause : WINDOW;
    rowsLeft = window - 1;
    passes = 0;
  }

  /** Metrics get a window's rows at once, which is quicker than each row's. */
  private void count() {
    metrics.rowsIn().add(window - Math.max(0, rowsLeft));
    metrics.rowsOut().add(passes);
  }

  @Override
  public KeyType keyType() {
    return KeyType.INTEGER;
  }

  public ProbeMetrics metrics() {
    return metrics;
  }

  StageFilter filter() {
    return filter;
  }

  public ProbeFigures figures() {
    return figures;
  }

  /** Returns all that the SQL tab shows. */
  scala.collection.immutable.Map<String, SQLMetric> shown() {
    Map<String, SQLMetric> all = new HashMap<>(figures.metrics());
    all.put("numInputRows", metrics.rowsIn());
    all.put("numOutputRows", metrics.rowsOut());
    return Seqs.map(all);
  }

  /** Equal probes let Spark run two equal exchanges once. */
  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof JoinProbe other
        && filter.equals(other.filter)
        && mostPasses == other.mostPasses
        && inverse == other.inverse;
  }

  @Override
  public int hashCode() {
    return filter.hashCode();
  }

  @Override
  public String toString() {
    return title + ", " + filter;
  }
}
