/** Holds a filter's blocks, and runs single and batched probes over them. */
@NullMarked
package io.bloomfold.internal.table;

import org.jspecify.annotations.NullMarked;
