package io.bloomfold.spark.sources;

/**
 * Marks a {@code BaseRelation} that gives the same rows in the same order on every read, or fails.
 * Joins and dedup may then read it twice, and need no checkpoint.
 */
public interface RepeatableRelation {}
