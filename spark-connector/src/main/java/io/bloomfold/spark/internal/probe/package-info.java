/** Hashes and probes keys inside Spark's generated code. */
@NullMarked
package io.bloomfold.spark.internal.probe;

import org.jspecify.annotations.NullMarked;
