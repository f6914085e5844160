/** The normal form of a URL. */
@NullMarked
package io.bloomfold.spark.internal.urls;

import org.jspecify.annotations.NullMarked;
