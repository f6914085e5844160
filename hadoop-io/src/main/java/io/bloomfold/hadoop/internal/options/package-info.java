/** The options that {@code bloomfold build} and the MapReduce tool share. */
@NullMarked
package io.bloomfold.hadoop.internal.options;

import org.jspecify.annotations.NullMarked;
