/** Takes a key's value to a block, and sets or tests its eight bits there. */
@NullMarked
package io.bloomfold.internal.kernel;

import org.jspecify.annotations.NullMarked;
