/** Puts a filter of one side's keys in front of the other side of a join. */
@NullMarked
package io.bloomfold.spark.internal.join;

import org.jspecify.annotations.NullMarked;
