/** Reads and writes Parquet so that every column keeps its type and its values. */
@NullMarked
package io.bloomfold.cli.internal.formats.parquet;

import org.jspecify.annotations.NullMarked;
