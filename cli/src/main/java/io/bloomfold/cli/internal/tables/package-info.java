/** Reads files as tables with a key, on Spark or in this JVM, and writes rows as part files. */
@NullMarked
package io.bloomfold.cli.internal.tables;

import org.jspecify.annotations.NullMarked;
