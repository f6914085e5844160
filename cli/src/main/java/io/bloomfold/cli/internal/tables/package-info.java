/** Makes files into datasets with the key that a user named, and datasets into part files. */
@NullMarked
package io.bloomfold.cli.internal.tables;

import org.jspecify.annotations.NullMarked;
