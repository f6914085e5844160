/** Moves arrays between partitions, without Spark's cost for each row. */
@NullMarked
package io.bloomfold.spark.internal.shuffle;

import org.jspecify.annotations.NullMarked;
