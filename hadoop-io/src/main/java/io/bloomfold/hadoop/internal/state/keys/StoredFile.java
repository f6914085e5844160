package io.bloomfold.hadoop.internal.state.keys;

/**
 * An immutable file of a state.
 *
 * @param name its path within the state
 * @param tail how many bytes at its end lead to the rest; 0 in a key file of format 1
 * @param checksum the CRC-32C of those
 */
public record StoredFile(String name, long bytes, int tail, int checksum) {}
