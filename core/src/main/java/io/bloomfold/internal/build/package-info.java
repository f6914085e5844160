/** Builds one filter in many tasks, whatever framework runs them: emit, merge, assemble. */
@NullMarked
package io.bloomfold.internal.build;

import org.jspecify.annotations.NullMarked;
