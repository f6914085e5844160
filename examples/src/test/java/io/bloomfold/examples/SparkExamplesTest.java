package io.bloomfold.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SparkExamplesTest {
  @Test
  void urlDedupGivesEachUrlOnce() throws Throwable {
    long all = Samples.urls().stream().distinct().count();
    long monday = Samples.urls().stream().distinct().filter(url -> url.contains("1")).count();
    assertThat(monday).isStrictlyBetween(0L, all);
    assertThat(Printed.by(UrlDedup::main).numbers()).containsExactly(all, monday, all - monday);
  }

  @Test
  void theJoinMatchesEveryFiftiethOrderAndShufflesFewOthers() throws Throwable {
    List<Long> numbers = Printed.by(JoinPrefilter::main).numbers();
    assertThat(numbers).hasSize(3).startsWith(20_000L).endsWith(1_000_000L);
    assertThat(numbers.get(1)).isBetween(20_000L, 31_000L);
  }

  @Test
  void theBlockListDropsJustTheBlockedVisits() throws Throwable {
    assertThat(Printed.by(BlockList::main).numbers())
        .containsExactly(1000L - Samples.watchedVisits().size(), 1000L);
  }
}
