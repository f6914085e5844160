/** The normal form of a URL. Only {@code NormalizeUrl} and {@code Utf8Urls} need Spark. */
@NullMarked
package io.bloomfold.spark.internal.urls;

import org.jspecify.annotations.NullMarked;
