package io.bloomfold;

import com.dynatrace.hash4j.hashing.ByteAccess;
import com.dynatrace.hash4j.hashing.Hasher64;
import io.bloomfold.internal.kernel.ByteHash;
import io.bloomfold.internal.kernel.Utf8;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;

/**
 * The 64-bit hash of a text or binary key: XXH3. It is the same for every filter, whatever its size
 * or seed, and in every release. Hash a key once to probe several filters:
 *
 * <pre>{@code
 * long hash = KeyHash.of(url);
 * boolean known = today.mightContainHash(hash) || yesterday.mightContainHash(hash);
 * }</pre>
 *
 * <p>Integer keys need no such step. The hash is not cryptographic: someone who chooses the keys
 * can make them collide.
 */
public final class KeyHash {
  private static final Hasher64 HASHER = ByteHash.XXH3;
  private static final ByteAccess<ByteBuffer> LITTLE =
      ByteAccess.forByteBuffer(ByteOrder.LITTLE_ENDIAN);
  private static final ByteAccess<ByteBuffer> BIG = ByteAccess.forByteBuffer(ByteOrder.BIG_ENDIAN);

  private KeyHash() {}

  /** Hashes text as its UTF-8 bytes. A lone surrogate counts as {@code ?}, as it does in Spark. */
  public static long of(CharSequence key) {
    return of(Utf8.of(key.toString()));
  }

  /** Hashes bytes. */
  public static long of(byte[] key) {
    return HASHER.hashBytesToLong(key, 0, key.length);
  }

  /** Hashes a range of bytes. */
  public static long of(byte[] bytes, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    return HASHER.hashBytesToLong(bytes, offset, length);
  }

  /**
   * Hashes a composite key, as the Spark connector does for several columns. A field is an integer
   * itself, or the hash of its text or bytes. For more fields, pair the result with the next.
   */
  public static long pair(long first, long second) {
    return HASHER.hashLongLongToLong(first, second);
  }

  /** Hashes a buffer's remaining bytes, and leaves its position alone. */
  public static long of(ByteBuffer key) {
    if (key.hasArray()) {
      return of(key.array(), key.arrayOffset() + key.position(), key.remaining());
    }
    ByteAccess<ByteBuffer> access = key.order() == ByteOrder.BIG_ENDIAN ? BIG : LITTLE;
    return HASHER.hashBytesToLong(key, key.position(), key.remaining(), access);
  }
}
