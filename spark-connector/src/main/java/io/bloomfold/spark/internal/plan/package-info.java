/** Analyzes Spark's plans. Rules that rewrite them belong here. */
@NullMarked
package io.bloomfold.spark.internal.plan;

import org.jspecify.annotations.NullMarked;
