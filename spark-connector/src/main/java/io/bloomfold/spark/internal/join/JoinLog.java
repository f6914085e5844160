package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.events.JoinDecision;
import io.bloomfold.spark.internal.plan.LogNames;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the log and Spark's listeners which filters a join got, or why none. It says each once,
 * though a query is planned often.
 */
final class JoinLog {
  private static final Logger LOG = LoggerFactory.getLogger(JoinLog.class);
  private static final int REMEMBERED = 1000;
  private static final Set<String> SAID = new LinkedHashSet<>();

  private JoinLog() {}

  static void filtered(SparkContext context, Transfer transfer) {
    String join = id(context, transfer.join());
    if (isNew(join + transfer)) {
      isNew(join);
      LOG.info("Filter for {}: {}", tell(context, transfer.join(), ""), transfer);
    }
  }

  static void unfiltered(SparkContext context, PlanNode join, Supplier<String> cause) {
    if (isNew(id(context, join))) {
      String reason = cause.get();
      LOG.info("No filter for {}: {}", tell(context, join, reason), reason);
    }
  }

  private static synchronized boolean isNew(String line) {
    if (SAID.size() > REMEMBERED) {
      SAID.remove(SAID.iterator().next());
    }
    return SAID.add(line);
  }

  /** Posts the event, and returns the join's name. */
  private static String tell(SparkContext context, PlanNode join, String reason) {
    String tables = tables(join.children.get(0)) + " to " + tables(join.children.get(1));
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

  private static String tables(PlanNode side) {
    return LogNames.tables(
        side.all().stream()
            .filter(node -> node.children.isEmpty())
            .flatMap(leaf -> leaf.table().stream()));
  }
}
