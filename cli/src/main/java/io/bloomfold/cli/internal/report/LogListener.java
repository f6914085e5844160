package io.bloomfold.cli.internal.report;

import static java.util.Objects.requireNonNullElse;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import io.bloomfold.spark.events.JoinDecision;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.scheduler.AccumulableInfo;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerApplicationStart;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.ui.SparkListenerDriverAccumUpdates;
import org.apache.spark.sql.execution.ui.SparkListenerSQLAdaptiveExecutionUpdate;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;

/** Follows an application's queries. It takes the sums of stages, and holds nothing of a task. */
final class LogListener extends SparkListener {
  private static final String SHUFFLED_BYTES = "internal.metrics.shuffle.write.bytesWritten";

  private final Application application;
  private final Map<Long, LoggedQuery> running = new HashMap<>();
  private final Map<Integer, Long> queryOfStage = new HashMap<>();

  /** By query. Spark plans a query before it announces it, so these may come before its start. */
  private final Map<Long, List<JoinDecision>> decisions = new HashMap<>();

  private boolean started;

  LogListener(Application application) {
    this.application = application;
  }

  boolean hasStarted() {
    return started;
  }

  @Override
  public void onApplicationStart(SparkListenerApplicationStart start) {
    started = true;
    application.name = start.appName();
  }

  @Override
  public void onApplicationEnd(SparkListenerApplicationEnd end) {
    application.complete = true;
  }

  @Override
  public void onStageSubmitted(SparkListenerStageSubmitted stage) {
    Optional.ofNullable(stage.properties())
        .map(properties -> properties.getProperty(SQLExecution.EXECUTION_ID_KEY()))
        .ifPresent(query -> queryOfStage.put(stage.stageInfo().stageId(), Long.parseLong(query)));
  }

  @Override
  public void onStageCompleted(SparkListenerStageCompleted stage) {
    Optional<LoggedQuery> query =
        Optional.ofNullable(queryOfStage.remove(stage.stageInfo().stageId())).map(running::get);
    for (AccumulableInfo metric : asJava(stage.stageInfo().accumulables()).values()) {
      String value = metric.value().map(String::valueOf).getOrElse(() -> "");
      if (value.matches("\\d{1,18}")) {
        query.ifPresent(own -> own.measure(metric.id(), Long.parseLong(value)));
        application.shuffledBytes +=
            metric.name().contains(SHUFFLED_BYTES) ? Long.parseLong(value) : 0;
      }
    }
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof SparkListenerSQLExecutionStart start) {
      application.unfinishedQueries++;
      running.put(
          start.executionId(),
          new LoggedQuery(start.executionId(), start.description(), start.sparkPlanInfo()));
    } else if (event instanceof SparkListenerSQLAdaptiveExecutionUpdate update) {
      query(update.executionId()).ifPresent(query -> query.replan(update.sparkPlanInfo()));
    } else if (event instanceof JoinDecision decision) {
      decisions.computeIfAbsent(decision.executionId(), id -> new ArrayList<>()).add(decision);
    } else if (event instanceof SparkListenerDriverAccumUpdates updates) {
      query(updates.executionId())
          .ifPresent(
              query ->
                  asJava(updates.accumUpdates())
                      .forEach(update -> query.measure((Long) update._1(), (Long) update._2())));
    } else if (event instanceof SparkListenerSQLExecutionEnd end) {
      LoggedQuery query = running.remove(end.executionId());
      List<JoinDecision> own = requireNonNullElse(decisions.remove(end.executionId()), List.of());
      if (query != null && end.errorMessage().forall(String::isEmpty)) {
        application.unfinishedQueries--;
        own.forEach(query::decide);
        query.addTo(application);
      }
    }
  }

  private Optional<LoggedQuery> query(long id) {
    return Optional.ofNullable(running.get(id));
  }
}
