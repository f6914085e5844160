package io.bloomfold.spark.internal.join;

import static org.apache.spark.sql.functions.not;

import io.bloomfold.spark.internal.probe.JoinProbe;
import io.bloomfold.spark.internal.probe.Lookup;
import io.bloomfold.spark.internal.probe.Probe;
import io.bloomfold.spark.internal.probe.ProbeMetrics;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/**
 * The filters of a join. Rows that one rejects have no match: they are dropped, or, where the join
 * preserves them, go around it.
 *
 * @param forward holds the build side's keys, and tests the probe side
 * @param reverse holds the probe side's keys that pass, and tests the build side
 * @param unchanged the condition of the inputs' {@link Snapshot}
 */
public record JoinPlan(
    JoinSide probe, Probe forward, JoinSide build, Optional<Probe> reverse, Column unchanged) {
  public boolean filtersLeft() {
    return probe.isLeft();
  }

  public String decision() {
    return "filtered join: %s is tested against a %s of %s%s"
        .formatted(
            probe.name(),
            forward,
            build.name(),
            reverse
                .map(filter -> ", and that against a " + filter + " of the rows that pass")
                .orElse(""));
  }

  /** Rewrites the plan that Spark analyzed for the plain join, so the schema is Spark's own. */
  public Dataset<Row> rewrite(Dataset<Row> plain, ProbeMetrics probes) {
    return Shim.dataFrame(plain.sparkSession(), rewrite(Plans.of(plain), probes)).where(unchanged);
  }

  /** A join by column names is a projection of a join by condition. */
  private LogicalPlan rewrite(LogicalPlan join, ProbeMetrics probes) {
    if (join instanceof Project) {
      return join.mapChildren(child -> rewrite(child, probes));
    } else if (!probe.preserved()) {
      return joined(join, counting(probes, Plans.columns(build.rows())));
    }
    AttributeSet own = Plans.of(probe.rows()).outputSet();
    Column[] padded =
        Seqs.list(join.output()).stream()
            .map(column -> own.contains(column) ? column : new Literal(null, column.dataType()))
            .map(Shim::column)
            .toArray(Column[]::new);
    Column passes = probe.passes(counting(probes, List.of()));
    Dataset<Row> unmatched = probe.rows().where(not(passes)).select(padded);
    return Plans.of(
        Shim.dataFrame(unmatched.sparkSession(), joined(join, forward)).union(unmatched));
  }

  private Lookup counting(ProbeMetrics metrics, List<Attribute> otherSide) {
    return new JoinProbe(forward, probe.keys() + " in " + build.keys(), false, metrics, otherSide);
  }

  private LogicalPlan joined(LogicalPlan join, Lookup filter) {
    LogicalPlan passed = Plans.of(probe.passing(filter));
    LogicalPlan other = Plans.of(reverse.map(build::passing).orElse(build.rows()));
    return join.withNewChildren(
        Seqs.of(probe.isLeft() ? List.of(passed, other) : List.of(other, passed)));
  }
}
