package io.bloomfold.internal.kernel;

/**
 * The layout of a split block: eight 32-bit lanes, packed low lane first into four longs. A key
 * sets one bit in each lane. The salts and the choice of bit are those of Parquet's Bloom filter.
 */
public final class Block {
  public static final int BITS = 256;
  public static final int BYTES = 32;
  public static final int WORDS = 4;
  public static final int LANES = 8;

  static final int SALT_0 = 0x47b6137b;
  static final int SALT_1 = 0x44974d91;
  static final int SALT_2 = 0x8824ad5b;
  static final int SALT_3 = 0xa2b7289d;
  static final int SALT_4 = 0x705495c7;
  static final int SALT_5 = 0x2df1424b;
  static final int SALT_6 = 0x9efc4947;
  static final int SALT_7 = 0x5c6bfb31;
  static final int[] SALTS = {SALT_0, SALT_1, SALT_2, SALT_3, SALT_4, SALT_5, SALT_6, SALT_7};

  /** Leaves the top five bits of a product, which number a bit of a lane. */
  static final int SHIFT = 27;

  private Block() {}

  /** Returns the bit, from 0 to 255, that a hash sets in the given lane. */
  public static int bit(int hash, int lane) {
    return lane * Integer.SIZE + ((hash * SALTS[lane]) >>> SHIFT);
  }

  /** Returns the two bits that a hash sets in the given word of a block. */
  public static long mask(int hash, int word) {
    return mask(hash, SALTS[2 * word], SALTS[2 * word + 1]);
  }

  /** Returns 1 if the block at {@code words[at]} has the hash's bits in its first word, else 0. */
  public static int hasFirstWord(long[] words, int at, int hash) {
    return has(words[at], hash, SALT_0, SALT_1);
  }

  public static int hasSecondWord(long[] words, int at, int hash) {
    return has(words[at + 1], hash, SALT_2, SALT_3);
  }

  public static int hasLastWords(long[] words, int at, int hash) {
    return has(words[at + 2], hash, SALT_4, SALT_5) & has(words[at + 3], hash, SALT_6, SALT_7);
  }

  private static int has(long word, int hash, int lowSalt, int highSalt) {
    int low = (int) word >>> ((hash * lowSalt) >>> SHIFT);
    int high = (int) (word >>> Integer.SIZE) >>> ((hash * highSalt) >>> SHIFT);
    return low & high & 1;
  }

  static long mask(int hash, int lowSalt, int highSalt) {
    return (1L << ((hash * lowSalt) >>> SHIFT)) | (0x1_0000_0000L << ((hash * highSalt) >>> SHIFT));
  }
}
