/** Compares MapReduce jobs and Writables with Hadoop's own. */
@NullMarked
package io.bloomfold.benchmarks.hadoop;

import org.jspecify.annotations.NullMarked;
