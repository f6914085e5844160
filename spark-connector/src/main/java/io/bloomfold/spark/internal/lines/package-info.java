/** Reads, deduplicates and writes line files for the command line. */
@NullMarked
package io.bloomfold.spark.internal.lines;

import org.jspecify.annotations.NullMarked;
