package io.bloomfold.spark.internal.probe;

import io.bloomfold.KeyType;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/** One use of a join's filter. It counts rows, and may rest while nearly all of them pass. */
public final class JoinProbe implements Lookup {
  private static final long serialVersionUID = 1;

  /** The pass rate is judged after this many tests. */
  private static final int WINDOW = 1 << 12;

  private static final int MOST_PASSES = WINDOW * 4 / 5;

  /** Rests double up to this many rows, since the keys of a sorted file may change later. */
  private static final int LONGEST_REST = 1 << 18;

  private final SentKeys filter;
  private final String title;
  private final boolean mayRest;
  private final ProbeMetrics metrics;
  private final Set<ExprId> otherSide;

  private transient @Nullable KeySet keys;
  private transient boolean testing;
  private transient int rowsLeft;
  private transient int passes;
  private transient int rest;

  /**
   * Makes a probe.
   *
   * @param mayRest false where all rows of a key must get the same answer
   * @param otherSide columns to which Spark's optimizer may copy the test, where it must not count
   */
  public JoinProbe(
      SentKeys filter,
      String title,
      boolean mayRest,
      ProbeMetrics metrics,
      List<Attribute> otherSide) {
    this.filter = filter;
    this.title = title;
    this.mayRest = mayRest;
    this.metrics = metrics;
    this.otherSide = Set.copyOf(otherSide.stream().map(Attribute::exprId).toList());
  }

  @Override
  @SuppressWarnings("NullAway") // The keys are loaded whenever it is testing.
  public boolean test(long value) {
    metrics.rowsIn().add(1);
    if (--rowsLeft < 0) {
      nextWindow();
    }
    if (testing && !keys.mightContain(value)) {
      return false;
    }
    passes++;
    metrics.rowsOut().add(1);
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
    }
    boolean useless = testing && mayRest && passes > MOST_PASSES;
    if (testing) {
      rest = useless ? Math.min(LONGEST_REST, 2 * rest + WINDOW) : 0;
    }
    testing = !useless;
    rowsLeft = (useless ? rest : WINDOW) - 1;
    passes = 0;
  }

  @Override
  public KeyType keyType() {
    return KeyType.INTEGER;
  }

  @Override
  public Lookup movedTo(Expression key) {
    return filter instanceof Lookup uncounted
            && key.references().exists(column -> otherSide.contains(column.exprId()))
        ? uncounted
        : this;
  }

  public ProbeMetrics metrics() {
    return metrics;
  }

  public long bytes() {
    return filter.bytes();
  }

  /** Equal probes let Spark run two equal exchanges once. */
  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof JoinProbe other
        && filter.equals(other.filter)
        && mayRest == other.mayRest;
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
