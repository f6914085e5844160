/** Reads and writes the bytes specified in docs/format.md. */
@NullMarked
package io.bloomfold.internal.format;

import org.jspecify.annotations.NullMarked;
