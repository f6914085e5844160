/** The normal form of a URL as an expression. */
@NullMarked
package io.bloomfold.spark.internal.urls;

import org.jspecify.annotations.NullMarked;
