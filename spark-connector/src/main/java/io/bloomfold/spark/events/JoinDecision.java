package io.bloomfold.spark.events;

import org.apache.spark.scheduler.SparkListenerEvent;

/**
 * Says that a join gets an automatic filter, or why it gets none. A join is planned again as its
 * inputs finish, so a filter may follow a refusal.
 *
 * @param executionId the query's number in the SQL tab
 * @param keys those of both sides, as in the text of Spark's plan
 * @param tables those that each side reads
 * @param reason why it gets none, or nothing if it gets one
 */
public record JoinDecision(long executionId, String keys, String tables, String reason)
    implements SparkListenerEvent {}
