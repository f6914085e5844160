/** Short programs that show Bloomfold at work. */
@NullMarked
package io.bloomfold.examples;

import org.jspecify.annotations.NullMarked;
