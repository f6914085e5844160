/** The MapReduce jobs that build a filter, and what a job needs to use one. */
@NullMarked
package io.bloomfold.hadoop.internal.jobs;

import org.jspecify.annotations.NullMarked;
