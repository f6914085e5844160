/** Decides whether a dataset can be read twice, and holds it as it was at a call. */
@NullMarked
package io.bloomfold.spark.internal.input;

import org.jspecify.annotations.NullMarked;
