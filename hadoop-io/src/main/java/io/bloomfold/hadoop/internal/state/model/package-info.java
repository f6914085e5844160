/**
 * What one version of a dedup state holds. These records are also the JSON of format 2, so a change
 * to their components needs a new format.
 */
@NullMarked
package io.bloomfold.hadoop.internal.state.model;

import org.jspecify.annotations.NullMarked;
