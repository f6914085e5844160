/** Runs the benchmarks by name. */
@NullMarked
package io.bloomfold.benchmarks;

import org.jspecify.annotations.NullMarked;
