/**
 * The store of a dedup state, without Spark: its model, manifests, shard files and commit. This
 * package alone needs Jackson and LZ4, which Spark brings.
 */
@NullMarked
package io.bloomfold.hadoop.internal.state;

import org.jspecify.annotations.NullMarked;
