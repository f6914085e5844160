/** Runs queries derived from TPC-H and TPC-DS with and without automatic filters. */
@NullMarked
package io.bloomfold.benchmarks.tpc;

import org.jspecify.annotations.NullMarked;
