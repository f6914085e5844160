/** What Bloomfold tells Spark's listeners, and so its event log. */
@NullMarked
package io.bloomfold.spark.events;

import org.jspecify.annotations.NullMarked;
