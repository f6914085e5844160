package io.bloomfold.internal.format;

import java.nio.ByteBuffer;

/**
 * One checksummed piece of a filter.
 *
 * @param index its place in the filter; indices increase and may skip
 * @param payload little-endian, from position 0 to its limit
 */
record Frame(long index, int encoding, ByteBuffer payload) {}
