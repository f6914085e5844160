/**
 * The physical operators that the rules add to a plan, and the filters that they build and probe.
 */
@NullMarked
package io.bloomfold.spark.internal.exec;

import org.jspecify.annotations.NullMarked;
