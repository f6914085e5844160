package io.bloomfold.spark.internal.dedup;

import org.apache.spark.sql.Dataset;

/** A dataset's rows that are certainly unique, and those that may repeat. */
record Halves<T>(Dataset<T> unique, Dataset<T> suspects) {}
