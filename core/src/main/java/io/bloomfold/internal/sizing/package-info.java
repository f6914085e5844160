/** Predicts false-positive rates, and finds the size that keeps one. */
@NullMarked
package io.bloomfold.internal.sizing;

import org.jspecify.annotations.NullMarked;
