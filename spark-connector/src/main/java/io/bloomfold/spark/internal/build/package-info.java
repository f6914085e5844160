/** Builds a filter in parallel, and merges its slices on the executors. */
@NullMarked
package io.bloomfold.spark.internal.build;

import org.jspecify.annotations.NullMarked;
