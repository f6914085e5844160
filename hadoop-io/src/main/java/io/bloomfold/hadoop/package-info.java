/** Writables, storage on any file system, and MapReduce jobs: the public API for Hadoop. */
@NullMarked
package io.bloomfold.hadoop;

import org.jspecify.annotations.NullMarked;
