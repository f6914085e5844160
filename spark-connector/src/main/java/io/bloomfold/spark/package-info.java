/** Builds, broadcasts and uses filters on Spark: the connector's public API. */
@NullMarked
package io.bloomfold.spark;

import org.jspecify.annotations.NullMarked;
