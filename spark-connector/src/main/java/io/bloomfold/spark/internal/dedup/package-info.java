/** Finds the keys that may repeat, so that all other rows can skip the shuffle. */
@NullMarked
package io.bloomfold.spark.internal.dedup;

import org.jspecify.annotations.NullMarked;
