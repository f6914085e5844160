/** Reads and writes the command line's files: lines, CSV, TSV, JSON Lines and Parquet. */
@NullMarked
package io.bloomfold.cli.internal.tables;

import org.jspecify.annotations.NullMarked;
