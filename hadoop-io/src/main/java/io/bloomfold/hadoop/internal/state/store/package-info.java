/** The versions of a dedup state: manifests, the log of runs, and the commit. */
@NullMarked
package io.bloomfold.hadoop.internal.state.store;

import org.jspecify.annotations.NullMarked;
