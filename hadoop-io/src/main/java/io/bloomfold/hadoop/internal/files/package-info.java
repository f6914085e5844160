/**
 * Finds and splits input files, and publishes output whole, on any Hadoop file system. Not public
 * API.
 */
@NullMarked
package io.bloomfold.hadoop.internal.files;

import org.jspecify.annotations.NullMarked;
