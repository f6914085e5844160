package io.bloomfold.spark.internal.plan;

import io.bloomfold.spark.internal.shim.Seqs;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedHint;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/** Replaces each hint of one name, once Spark has resolved the plan below it. */
public final class ResolveHint extends Rule<LogicalPlan> {
  private final String name;
  private final Function<UnresolvedHint, LogicalPlan> replacement;

  public ResolveHint(String name, Function<UnresolvedHint, LogicalPlan> replacement) {
    this.name = name;
    this.replacement = replacement;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.UNRESOLVED_HINT())) {
      return plan;
    }
    LogicalPlan below = plan.mapChildren(this::apply);
    if (!(below instanceof UnresolvedHint hint
        && hint.name().equalsIgnoreCase(name)
        && hint.child().resolved())) {
      return below;
    }
    // Connect finds the columns of a DataFrame by a tag, which is on the hint.
    LogicalPlan replaced = replacement.apply(hint);
    LogicalPlan tagged = new Project(Seqs.of(Seqs.list(replaced.output())), replaced);
    tagged.copyTagsFrom(hint);
    return tagged;
  }
}
