/** Compares commands with the standard tools, as whole processes. */
@NullMarked
package io.bloomfold.benchmarks.commands;

import org.jspecify.annotations.NullMarked;
