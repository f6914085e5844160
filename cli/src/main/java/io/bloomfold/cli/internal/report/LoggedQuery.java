package io.bloomfold.cli.internal.report;

import io.bloomfold.spark.events.JoinDecision;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.SparkPlanInfo;

/** What the log has told of a query that is still running. */
final class LoggedQuery {
  private static final String PROBE = "BloomfoldProbe";
  private static final String BUILD_TIME = "time to build";
  private static final String COMPARED_ROWS = "number of rows compared";

  private final long id;
  private final String description;
  private final Map<Long, Long> values = new HashMap<>();
  private final Map<String, JoinDecision> decisions = new HashMap<>();

  /** Those of all plans so far, since Spark drops the stages that turn out empty. */
  private final Map<Long, Operator> filters = new LinkedHashMap<>();

  private Operator plan;

  LoggedQuery(long id, String description, SparkPlanInfo first) {
    this.id = id;
    this.description = description;
    this.plan = new Operator(first, values);
    replan(first);
  }

  void replan(SparkPlanInfo next) {
    plan = new Operator(next, values);
    plan.all()
        .filter(node -> node.info().nodeName().startsWith("Bloomfold"))
        .forEach(node -> node.idOf(BUILD_TIME).ifPresent(own -> filters.put(own, node)));
  }

  /** A metric's value is its sum so far. */
  void measure(long metric, long value) {
    values.merge(metric, Math.max(0, value), Math::max);
  }

  void decide(JoinDecision decision) {
    decisions.merge(decision.keys(), decision, (old, next) -> old.reason().isEmpty() ? old : next);
  }

  void addTo(Application application) {
    int before = listed(application);
    if (filters.isEmpty() && decisions.isEmpty()) {
      application.wouldSave.addAll(WastedShuffles.of(id, plan));
    }
    filters.values().stream()
        // The rows that go around an outer join have a second probe, which drops the others.
        .filter(
            node -> node.metric(BUILD_TIME).isPresent() && !node.text().startsWith(PROBE + " not "))
        .forEach(node -> application.filters.add(used(node)));
    plan.all().forEach(node -> addIfUnfiltered(node, application));
    if (listed(application) > before) {
      application.queries.put(id, description);
    }
  }

  private static int listed(Application all) {
    return all.wouldSave.size() + all.filters.size() + all.unfilteredJoins.size();
  }

  private Application.UsedFilter used(Operator node) {
    long rows = node.metric(Operator.INPUT_ROWS).orElse(0L);
    boolean joins = node.info().nodeName().equals(PROBE);
    long shuffled = node.metric(joins ? Operator.OUTPUT_ROWS : COMPARED_ROWS).orElse(0L);
    return new Application.UsedFilter(
        id,
        joins || node.info().nodeName().endsWith("Join") ? "join" : "dedup",
        filtered(node).tables(),
        rows,
        Math.max(0, rows - shuffled),
        node.metric("estimated shuffle saved").orElse(0L),
        node.metric("number of files skipped").orElse(0L),
        node.metric(BUILD_TIME).orElse(0L),
        node.metric("time waited").orElse(0L));
  }

  /** Under Comet, a probe is the subquery of the operator that filters. */
  private Operator filtered(Operator probe) {
    return !probe.inputs().isEmpty()
        ? probe
        : plan.all()
            .filter(
                node ->
                    !node.isSubquery()
                        && node.children().stream()
                            .filter(Operator::isSubquery)
                            .flatMap(Operator::all)
                            .anyMatch(
                                inner -> inner.idOf(BUILD_TIME).equals(probe.idOf(BUILD_TIME))))
            .reduce((outer, inner) -> inner)
            .orElse(probe);
  }

  private void addIfUnfiltered(Operator node, Application application) {
    JoinDecision decision = node.join().map(join -> decisions.remove(join.keys())).orElse(null);
    if (decision != null && !decision.reason().isEmpty()) {
      long bytes =
          shuffles(node).mapToLong(own -> own.metric(Operator.SHUFFLED_BYTES).orElse(0L)).sum();
      if (bytes > 0) {
        application.unfilteredJoins.add(
            new Application.UnfilteredJoin(id, decision.tables(), bytes, decision.reason()));
      }
    }
  }

  /** Returns the shuffles that an operator reads, short of any other join. */
  private static Stream<Operator> shuffles(Operator node) {
    return node.inputs().stream()
        .filter(input -> input.join().isEmpty())
        .flatMap(input -> input.isShuffle() ? Stream.of(input) : shuffles(input));
  }
}
