/** Summarizes repeated measurements as Markdown tables. */
@NullMarked
package io.bloomfold.benchmarks.report;

import org.jspecify.annotations.NullMarked;
