package io.bloomfold.spark.internal.join;

import static java.util.Objects.requireNonNull;

import io.bloomfold.spark.internal.join.exec.JoinProbe;
import io.bloomfold.spark.internal.join.exec.JoinSettings;
import io.bloomfold.spark.internal.join.exec.ProbeFigures;
import io.bloomfold.spark.internal.join.exec.ProbeMetrics;
import io.bloomfold.spark.internal.join.exec.StageFilter;
import io.bloomfold.spark.internal.probe.MightContain;
import io.bloomfold.spark.internal.shim.Plans;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;

/**
 * A filter that would be safe: a row of the site has no match if the source lacks its key.
 *
 * @param source an exchange or a stage on one side of the join
 * @param site the operator on the other side above which rows are tested
 * @param keepsRows whether the join keeps such a row, which then needs a {@link Bypass}
 */
record Transfer(
    PlanNode join,
    PlanNode source,
    List<Expression> sourceKeys,
    PlanNode site,
    List<Expression> siteKeys,
    boolean keepsRows) {

  /** Returns all transfers of a join. */
  static List<Transfer> of(PlanNode node) {
    BaseJoinExec join = (BaseJoinExec) node.plan;
    List<Transfer> all = new ArrayList<>();
    if (!isNotIn(node.plan)) {
      JoinKeys keys = JoinKeys.of(join);
      for (boolean left : new boolean[] {true, false}) {
        JoinType type = join.joinType();
        boolean drops = left ? JoinKeys.dropsLeft(type) : JoinKeys.dropsRight(type);
        if (drops || JoinKeys.keepsUnmatched(type, left)) {
          pair(
              node,
              trace(
                  node.children.get(left ? 1 : 0),
                  left ? keys.right() : keys.left(),
                  Transfer::sources),
              trace(
                  node.children.get(left ? 0 : 1),
                  left ? keys.left() : keys.right(),
                  drops ? Transfer::sites : Transfer::shuffled),
              !drops,
              all);
        }
      }
    }
    all.removeIf(one -> one.settings().filterLeft().orElse(one.filtersLeft()) != one.filtersLeft());
    return all;
  }

  /** NOT IN gives no row at all if the list has a null, whatever the other keys are. */
  static boolean isNotIn(SparkPlan join) {
    return join instanceof BroadcastHashJoinExec hashed && hashed.isNullAwareAntiJoin();
  }

  boolean filtersLeft() {
    return site.isWithin(join.children.get(0));
  }

  /** Names the filtered side. */
  String side() {
    return filtersLeft() ? "left" : "right";
  }

  Optional<JoinRequest> request() {
    return join.request;
  }

  JoinSettings settings() {
    return request().map(request -> request.settings).orElse(JoinSettings.DEFAULTS);
  }

  /** Returns a probe that tests every row. */
  JoinProbe probe(SparkContext context, StageFilter filter) {
    return JoinProbe.exact(
        filter,
        toString(),
        request().map(request -> request.metrics).orElseGet(() -> ProbeMetrics.of(context)),
        new ProbeFigures(context, ScanNotes.waitedMillis(site), savesShuffle()));
  }

  /** Returns the column of a scan whose values are best looked up a batch at a time. */
  Optional<Attribute> batchedKey(SparkPlan scan, StageFilter filter) {
    return filter.gainsByBatches()
            && scan.supportsColumnar()
            && siteKeys.size() == 1
            && ScanBounds.widened(siteKeys.get(0)) instanceof Attribute column
            && scan.outputSet().contains(column)
            && (column.dataType() instanceof LongType || column.dataType() instanceof IntegerType)
        ? Optional.of(column)
        : Optional.empty();
  }

  /** Returns the condition of a probe at the site. */
  MightContain test(JoinProbe probe) {
    return new MightContain(JoinKeys.probeValue(siteKeys), probe);
  }

  /** Returns the operators that a row passes between the site and the join. */
  Stream<PlanNode> path() {
    return Stream.iterate(site.parent, node -> node != join, node -> requireNonNull(node).parent);
  }

  /** Returns whether the join gives each row of the source's side, whatever the site holds. */
  boolean keepsSourceRows() {
    return JoinKeys.keepsUnmatched(((BaseJoinExec) join.plan).joinType(), !filtersLeft());
  }

  boolean savesShuffle() {
    return path().anyMatch(node -> node.plan instanceof ShuffleExchangeExec);
  }

  /**
   * Returns whether all rows of a key must get the same answer. A group with only some of its rows
   * would be dropped by the join too, but might fail before that, as by a division by zero.
   */
  boolean keepsGroupsWhole() {
    return path().anyMatch(node -> Plans.groups(node.plan));
  }

  @Override
  public String toString() {
    return "%s in %s%s"
        .formatted(
            siteKeys,
            sourceKeys,
            source.plan instanceof QueryStageExec stage ? " of stage " + stage.id() : "");
  }

  /** Returns, for each place that any key reaches, the keys there by their position in the join. */
  private static Map<PlanNode, Map<Integer, Expression>> trace(
      PlanNode side, List<Expression> keys, Function<KeyAt, List<KeyAt>> places) {
    Map<PlanNode, Map<Integer, Expression>> found = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      for (KeyAt place : places.apply(new KeyAt(side, keys.get(i)))) {
        found.computeIfAbsent(place.node(), node -> new TreeMap<>()).put(i, place.key());
      }
    }
    return found;
  }

  private static void pair(
      PlanNode join,
      Map<PlanNode, Map<Integer, Expression>> sources,
      Map<PlanNode, Map<Integer, Expression>> sites,
      boolean keepsRows,
      List<Transfer> all) {
    sources.forEach(
        (source, held) ->
            sites.forEach(
                (site, tested) -> {
                  List<Integer> both = held.keySet().stream().filter(tested::containsKey).toList();
                  if (!both.isEmpty()) {
                    all.add(
                        new Transfer(
                            join,
                            source,
                            both.stream().map(held::get).toList(),
                            site,
                            both.stream().map(tested::get).toList(),
                            keepsRows));
                  }
                }));
  }

  private static List<KeyAt> sources(KeyAt place) {
    List<KeyAt> found = new ArrayList<>();
    if (place.node().isBroadcast() || place.node().operator() instanceof ShuffleExchangeExec) {
      found.add(place);
    }
    if (!(place.node().plan instanceof UnionExec)) {
      place.below().forEach(next -> found.addAll(sources(next)));
    }
    return found;
  }

  /** Returns the input of the shuffle that a join adds for itself, if that has yet to start. */
  private static List<KeyAt> shuffled(KeyAt place) {
    SparkPlan plan = place.node().plan;
    if (plan instanceof SortExec) {
      return place.below().stream().flatMap(input -> shuffled(input).stream()).toList();
    }
    return plan instanceof ShuffleExchangeExec shuffle
            && shuffle.shuffleOrigin() instanceof ENSURE_REQUIREMENTS$
        ? place.below()
        : List.of();
  }

  private static List<KeyAt> sites(KeyAt place) {
    return sites(place, false);
  }

  /** Returns the lowest places that can still be changed, but above a scan's own conditions. */
  private static List<KeyAt> sites(KeyAt place, boolean grouped) {
    SparkPlan plan = place.node().plan;
    if (plan instanceof BroadcastQueryStageExec) {
      return List.of();
    }
    // The branches of a union could get different filters, which would split a group.
    boolean stops =
        !place.ignoresDroppedRows()
            || place.node().isNative()
            || plan instanceof QueryStageExec
            || plan instanceof AQEShuffleReadExec
            || (plan instanceof UnionExec && grouped);
    List<KeyAt> next = stops ? List.of() : place.below();
    if (next.isEmpty()) {
      return plan instanceof BroadcastExchangeExec ? List.of() : List.of(place);
    }
    List<KeyAt> found = new ArrayList<>();
    next.forEach(lower -> found.addAll(sites(lower, grouped || Plans.groups(plan))));
    return plan instanceof FilterExec && found.equals(next) ? List.of(place) : found;
  }
}
