package io.bloomfold.examples;

import io.bloomfold.BloomFilter;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Keeps a million spam addresses in two megabytes, and measures how often it errs. */
public final class SpamList {
  private static final int SPAMMERS = 1_000_000;
  private static final int OTHERS = 2_000_000;

  private SpamList() {}

  public static void main(String[] arguments) {
    BloomFilter spam = BloomFilter.create(SPAMMERS, 0.001);
    addresses("offers", SPAMMERS).forEach(spam::add);

    long caught = addresses("offers", SPAMMERS).filter(spam::mightContain).count();
    long wronglyCaught = addresses("reader", OTHERS).filter(spam::mightContain).count();
    System.out.println(
        caught + " of " + SPAMMERS + " spammers caught, in " + spam.sizeInBytes() + " bytes");
    System.out.println(wronglyCaught + " of " + OTHERS + " others caught too");
    System.out.println(Math.round(spam.expectedFpp() * OTHERS) + " predicted");
  }

  private static Stream<String> addresses(String name, int count) {
    return IntStream.range(0, count).mapToObj(i -> name + i + "@mail" + i % 997 + ".example");
  }
}
