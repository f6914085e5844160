/** The SQL functions, which are also how Python and Spark Connect reach Bloomfold. */
@NullMarked
package io.bloomfold.spark.internal.sql;

import org.jspecify.annotations.NullMarked;
