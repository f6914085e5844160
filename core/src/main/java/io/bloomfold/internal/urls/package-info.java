/** The normal form of a URL, under each version of the rules. */
@NullMarked
package io.bloomfold.internal.urls;

import org.jspecify.annotations.NullMarked;
