/** What one version of a dedup state holds, apart from how it is stored. */
@NullMarked
package io.bloomfold.hadoop.internal.state.model;

import org.jspecify.annotations.NullMarked;
