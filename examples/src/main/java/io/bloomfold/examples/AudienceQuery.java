package io.bloomfold.examples;

import io.bloomfold.BitmapFilter;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/** Finds an audience among a million users, with one exact bitmap of user ids for each tag. */
public final class AudienceQuery {
  private static final int USERS = 1_000_000;

  private AudienceQuery() {}

  public static void main(String[] arguments) {
    RoaringBitmap cyclists = tag(user -> user % 3 == 0);
    RoaringBitmap runners = tag(user -> user % 5 == 0);
    RoaringBitmap subscribers = tag(user -> user % 2 == 0);
    RoaringBitmap optedOut = tag(user -> user % 7 == 0);

    // (cyclists OR runners) AND subscribers AND NOT opted out
    RoaringBitmap audience = RoaringBitmap.or(cyclists, runners);
    audience.and(subscribers);
    audience.andNot(optedOut);

    // As a filter, it can be saved or broadcast like any other, and stays exact.
    BitmapFilter filter = BitmapFilter.create();
    audience.stream().forEach(filter::add);
    System.out.println(audience.getCardinality() + " users");
    System.out.println(
        "user 6: " + filter.mightContain(6) + ", user 42: " + filter.mightContain(42));
  }

  private static RoaringBitmap tag(IntPredicate hasIt) {
    return RoaringBitmap.bitmapOf(IntStream.range(0, USERS).filter(hasIt).toArray());
  }
}
