package io.bloomfold.spark.internal.join;

import static java.util.stream.Collectors.joining;

import io.bloomfold.spark.events.JoinDecision;
import io.bloomfold.spark.internal.join.exec.StageFilter;
import io.bloomfold.spark.internal.plan.LogNames;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.Collections;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the log, Spark's listeners and {@code BloomJoin} which filters a join got, or why none. The
 * first two hear each once, though a query is planned often.
 */
final class JoinLog {
  private static final Logger LOG = LoggerFactory.getLogger(JoinLog.class);
  private static final Set<String> SAID =
      Collections.synchronizedSet(Collections.newSetFromMap(new LRUMap<>(1000)));

  private JoinLog() {}

  static void filtered(SparkContext context, Transfer transfer, StageFilter filter) {
    String join = id(context, transfer.join());
    if (SAID.add(join + transfer)) {
      SAID.add(join);
      LOG.info("Filter for {}: {}", tell(context, transfer.join(), ""), transfer);
    }
    transfer.request().ifPresent(request -> request.decideFiltered(transfer.filtersLeft(), filter));
  }

  static void unfiltered(SparkContext context, PlanNode join, Supplier<String> cause) {
    if (SAID.add(id(context, join))) {
      String reason = cause.get();
      LOG.info("No filter for {}: {}", tell(context, join, reason), reason);
    }
    if (join.lacksRequestedProbe()) {
      join.request.orElseThrow().decidePlain(cause.get());
    }
  }

  /** Posts the event, and returns the join's name. */
  private static String tell(SparkContext context, PlanNode join, String reason) {
    String tables =
        join.children.stream().map(side -> LogNames.tables(side.tables())).collect(joining(" to "));
    String query = context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    if (query != null) {
      context
          .listenerBus()
          .post(new JoinDecision(Long.parseLong(query), keys(join), tables, reason));
    }
    return "the %s join of %s on %s, in %s"
        .formatted(
            ((BaseJoinExec) join.plan).joinType(), tables, keys(join), LogNames.query(context));
  }

  private static String id(SparkContext context, PlanNode join) {
    return LogNames.query(context) + keys(join) + ((BaseJoinExec) join.plan).joinType();
  }

  private static String keys(PlanNode node) {
    BaseJoinExec join = (BaseJoinExec) node.plan;
    return Seqs.list(join.leftKeys()) + ", " + Seqs.list(join.rightKeys());
  }
}
