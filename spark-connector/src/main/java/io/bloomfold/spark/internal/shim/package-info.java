/**
 * The few Spark calls that differ between its release lines. Nothing under {@code internal} is
 * public API.
 */
@NullMarked
package io.bloomfold.spark.internal.shim;

import org.jspecify.annotations.NullMarked;
