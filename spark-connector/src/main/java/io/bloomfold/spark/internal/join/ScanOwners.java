package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.plan.Fallback;
import io.bloomfold.spark.internal.shim.Seqs;
import java.lang.ref.WeakReference;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.commons.collections4.map.AbstractReferenceMap.ReferenceStrength;
import org.apache.commons.collections4.map.ReferenceIdentityMap;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReturnAnswer;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/**
 * Finds the V2 scans that have only one reader. A runtime filter narrows a {@link Scan} object for
 * good, so all others must stay as they are.
 *
 * <p>Spark plans each query and each subquery from a copy of its logical plan, whose leaves are new
 * objects that hold the old scans. So a scan has one reader if the planner has only ever met it in
 * one leaf. For example, each level of a recursive query brings the same scan in another leaf.
 */
public final class ScanOwners extends SparkStrategy {
  private static final WeakReference<LogicalPlan> SHARED = new WeakReference<>(null);

  /** By identity, since equal scans that are two objects have a state each. */
  private static final Map<Scan, WeakReference<LogicalPlan>> OWNERS =
      Collections.synchronizedMap(
          new ReferenceIdentityMap<>(ReferenceStrength.WEAK, ReferenceStrength.HARD));

  /** Plans nothing. It watches with the setting off too, which may be on by the next level. */
  @Override
  public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof ReturnAnswer) {
      Fallback.attempt("listing its scans", () -> claim(plan));
    }
    return Seqs.of(List.of());
  }

  static boolean ownsItsScan(LogicalPlan leaf) {
    return leaf instanceof DataSourceV2ScanRelation table
        && OWNERS.getOrDefault(table.scan(), SHARED).refersTo(leaf);
  }

  private static void claim(LogicalPlan plan) {
    if (plan instanceof DataSourceV2ScanRelation table) {
      OWNERS.merge(
          table.scan(),
          new WeakReference<>(plan),
          (first, next) -> first.refersTo(plan) ? first : SHARED);
    }
    Seqs.list(plan.children()).forEach(ScanOwners::claim);
    Seqs.list(plan.subqueries()).forEach(ScanOwners::claim);
  }
}
