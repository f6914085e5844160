/** Dedup on one machine, without Spark. */
@NullMarked
package io.bloomfold.cli.internal.local;

import org.jspecify.annotations.NullMarked;
