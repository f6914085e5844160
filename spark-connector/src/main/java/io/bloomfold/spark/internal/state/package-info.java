/**
 * The Spark jobs of a dedup state. Keys travel to their shard, so no JVM holds all of the filter.
 */
@NullMarked
package io.bloomfold.spark.internal.state;

import org.jspecify.annotations.NullMarked;
