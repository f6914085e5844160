/** The normal form of a URL. Only {@code NormalizeUrl} and {@code NormalForm} need Spark. */
@NullMarked
package io.bloomfold.spark.internal.urls;

import org.jspecify.annotations.NullMarked;
