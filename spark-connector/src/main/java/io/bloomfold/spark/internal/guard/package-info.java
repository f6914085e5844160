/** Decides whether a filter can safely stand in front of one of Spark's own operations. */
@NullMarked
package io.bloomfold.spark.internal.guard;

import org.jspecify.annotations.NullMarked;
