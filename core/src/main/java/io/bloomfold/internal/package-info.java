/**
 * Connects the filters to Bloomfold's other modules. Nothing in or under this package is public
 * API.
 */
@NullMarked
package io.bloomfold.internal;

import org.jspecify.annotations.NullMarked;
