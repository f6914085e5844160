package io.bloomfold.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CoreExamplesTest {
  @Test
  void theCacheGuardFindsEveryUserAndSparesTheDatabaseTheRest() throws Throwable {
    List<Long> numbers = Printed.by(CacheGuard::main).numbers();
    assertThat(numbers).hasSize(3).startsWith(1_000_000L, 90_000L);
    // A filter that ignored the deletes would cost 10,000 queries more.
    assertThat(numbers.get(2)).isBetween(90_000L, 99_000L);
  }

  @Test
  void theSpamListCatchesAllAndErrsAsPredicted() throws Throwable {
    List<Long> numbers = Printed.by(SpamList::main).numbers();
    long measured = numbers.get(3);
    long predicted = numbers.get(5);
    assertThat(numbers).startsWith(1_000_000L, 1_000_000L);
    assertThat(predicted).isBetween(1500L, 2000L);
    assertThat((double) Math.abs(measured - predicted)).isLessThan(4 * Math.sqrt(predicted));
  }

  @Test
  void bitmapsDedupAndSortAsStreamsDo() throws Throwable {
    int[] values =
        IntStream.concat(
                new Random(1).ints(200_000, -90_000, 90_000),
                IntStream.of(Integer.MAX_VALUE, Integer.MIN_VALUE))
            .toArray();
    assertThat(BitmapSort.distinct(values)).isEqualTo(IntStream.of(values).distinct().toArray());
    assertThat(BitmapSort.sortedDistinct(values))
        .isEqualTo(IntStream.of(values).distinct().sorted().toArray());
    assertThat(Printed.by(BitmapSort::main).text())
        .contains("sorted: [-4, 6, 9, 15, 31, 2000000000]");
  }

  @Test
  void theAudienceIsTheUsersWhoMeetTheQuery() throws Throwable {
    long expected =
        IntStream.range(0, 1_000_000)
            .filter(user -> (user % 3 == 0 || user % 5 == 0) && user % 2 == 0 && user % 7 != 0)
            .count();
    assertThat(Printed.by(AudienceQuery::main).text().lines())
        .containsExactly(expected + " users", "user 6: true, user 42: false");
  }
}
