package io.bloomfold.internal.kernel;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;

/** The hash that gives a text or binary key its value. It is part of the stored format. */
public final class ByteHash {
  /** Unseeded, so that one hash of a key serves every filter. {@link Placement} adds the seed. */
  public static final Hasher64 XXH3 = Hashing.xxh3_64();

  private ByteHash() {}
}
