/** Reads and writes each file format that the commands take. {@code Format} lists them. */
@NullMarked
package io.bloomfold.cli.internal.formats;

import org.jspecify.annotations.NullMarked;
