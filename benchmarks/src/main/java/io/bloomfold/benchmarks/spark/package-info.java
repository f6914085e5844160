/** Compares whole Spark jobs with Spark's own operations. */
@NullMarked
package io.bloomfold.benchmarks.spark;

import org.jspecify.annotations.NullMarked;
