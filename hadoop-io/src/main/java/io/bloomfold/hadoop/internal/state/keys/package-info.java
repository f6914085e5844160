/** The immutable files of a dedup state: how keys are stored, looked up and read in order. */
@NullMarked
package io.bloomfold.hadoop.internal.state.keys;

import org.jspecify.annotations.NullMarked;
