/** Generates the benchmarks' keys. */
@NullMarked
package io.bloomfold.benchmarks.data;

import org.jspecify.annotations.NullMarked;
