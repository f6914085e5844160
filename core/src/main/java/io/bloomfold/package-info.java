/** Bloom filters and their sizing: the public API of the core. */
@NullMarked
package io.bloomfold;

import org.jspecify.annotations.NullMarked;
