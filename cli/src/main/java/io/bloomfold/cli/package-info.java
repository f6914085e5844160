/** The command line: it parses arguments and reports results. Not public API. */
@NullMarked
package io.bloomfold.cli;

import org.jspecify.annotations.NullMarked;
