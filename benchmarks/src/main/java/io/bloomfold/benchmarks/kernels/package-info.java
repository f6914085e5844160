/** Compares filters and hashes in one JVM, with JMH. */
@NullMarked
package io.bloomfold.benchmarks.kernels;

import org.jspecify.annotations.NullMarked;
