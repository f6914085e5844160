/** Splits a stream of bytes into keys, one to a line. */
@NullMarked
package io.bloomfold.internal.lines;

import org.jspecify.annotations.NullMarked;
