/** What a data source can tell Bloomfold about itself. */
@NullMarked
package io.bloomfold.spark.sources;

import org.jspecify.annotations.NullMarked;
