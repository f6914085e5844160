/**
 * Reaches Spark's Scala internals from Java, alike on each release line. Nothing under {@code
 * internal} is public API.
 */
@NullMarked
package io.bloomfold.spark.internal.shim;

import org.jspecify.annotations.NullMarked;
