package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.shim.Seqs;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says once for each join which filters it got, or why none, though a query is planned often. */
final class JoinLog {
  private static final Logger LOG = LoggerFactory.getLogger(JoinLog.class);
  private static final int REMEMBERED = 1000;

  private static final Set<String> SAID = new LinkedHashSet<>();

  private JoinLog() {}

  static void filtered(@Nullable String query, Transfer transfer) {
    if (LOG.isInfoEnabled() && isNew(query + name(transfer.join()) + transfer)) {
      isNew(query + name(transfer.join()));
      LOG.info("Filter for the {}: {}", name(transfer.join()), transfer);
    }
  }

  static void unfiltered(@Nullable String query, PlanNode join, Supplier<String> reason) {
    if (LOG.isInfoEnabled() && isNew(query + name(join))) {
      LOG.info("No filter for the {}: {}", name(join), reason.get());
    }
  }

  private static synchronized boolean isNew(String line) {
    if (SAID.size() > REMEMBERED) {
      SAID.remove(SAID.iterator().next());
    }
    return SAID.add(line);
  }

  private static String name(PlanNode node) {
    BaseJoinExec join = (BaseJoinExec) node.plan;
    return "%s join of %s to %s"
        .formatted(join.joinType(), Seqs.list(join.leftKeys()), Seqs.list(join.rightKeys()));
  }
}
