package io.bloomfold.hadoop.internal.state.model;

import java.util.List;

/**
 * A merge of neighbouring segments, which runs advance a file at a time. Look-ups use its inputs
 * until it is complete.
 *
 * @param inputs their names
 * @param done how many of the output's ranges have been written
 * @param credit the weight that runs have earned for it, and that it has not yet spent
 */
public record Merge(List<String> inputs, Segment output, int done, long credit) {}
