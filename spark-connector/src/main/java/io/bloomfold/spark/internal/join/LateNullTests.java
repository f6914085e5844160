package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.shim.Plans;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Moves the null tests of other columns above a scan's probes. Spark adds one for the key of each
 * join, and decodes a column to test it, which is most of the work for a row that a probe drops.
 */
final class LateNullTests {
  private LateNullTests() {}

  /** Returns a site with its probes, whose keys are given. */
  static SparkPlan around(SparkPlan site, List<Expression> keys, UnaryOperator<SparkPlan> probes) {
    // Any other key could fail on a row that the tests drop, and so could any other condition.
    if (!(site instanceof FilterExec filter)
        || !keys.stream().allMatch(key -> ScanBounds.widened(key) instanceof Attribute)
        || !Plans.conjuncts(filter.condition()).stream().allMatch(LateNullTests::isNullTest)) {
      return probes.apply(site);
    }
    Map<Boolean, List<Expression>> ofKeys =
        Plans.conjuncts(filter.condition()).stream()
            .collect(
                Collectors.partitioningBy(
                    test ->
                        keys.stream()
                            .anyMatch(key -> test.references().subsetOf(key.references()))));
    if (ofKeys.containsValue(List.of())) {
      return probes.apply(site);
    }
    SparkPlan early = new FilterExec(all(ofKeys.getOrDefault(true, List.of())), filter.child());
    early.copyTagsFrom(filter);
    return new FilterExec(all(ofKeys.getOrDefault(false, List.of())), probes.apply(early));
  }

  private static boolean isNullTest(Expression term) {
    return term instanceof IsNotNull test && test.child() instanceof Attribute;
  }

  private static Expression all(List<Expression> tests) {
    return tests.stream().reduce(And::new).orElseThrow();
  }
}
