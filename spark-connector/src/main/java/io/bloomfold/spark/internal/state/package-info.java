/** A dedup state as it is stored: its manifest, its parts, and the protocol that changes them. */
@NullMarked
package io.bloomfold.spark.internal.state;

import org.jspecify.annotations.NullMarked;
