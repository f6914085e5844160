/** Reads Spark's event logs, for what filters would save and what they saved. */
@NullMarked
package io.bloomfold.cli.internal.report;

import org.jspecify.annotations.NullMarked;
