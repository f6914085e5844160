package io.bloomfold.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bloomfold.BloomFilter;
import io.bloomfold.FilterFormatException;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class SharedCrawlTest {
  @Test
  void crawlersShareAFilterThroughARealServer() throws Throwable {
    assumeTrue(
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .anyMatch(directory -> new File(directory, "redis-server").canExecute()),
        "redis-server is not installed");
    List<String> urls = Samples.urls();
    int fresh = Set.copyOf(urls).size() - Set.copyOf(urls.subList(0, 500)).size();
    assertThat(Printed.by(SharedCrawl::main).text().lines())
        .containsExactly(fresh + " URLs fetched", "same bits as one filter of all: true");

    try (LocalRedis server = new LocalRedis();
        Jedis redis = server.connect()) {
      assertAnswersAsTheFilterDoes(redis, urls);
      assertRefusesAFilterThatHasChangedOrGone(redis);
    }
  }

  private static void assertAnswersAsTheFilterDoes(Jedis redis, List<String> urls)
      throws IOException {
    BloomFilter filter = BloomFilter.create(500, 0.1);
    urls.subList(0, 500).forEach(filter::add);
    RedisFilter.publish(redis, "seen", filter);
    RedisFilter shared = new RedisFilter(redis, "seen");
    assertThat(urls).allMatch(url -> shared.mightContain(url) == filter.mightContain(url));
    assertThat(shared.read()).isEqualTo(filter);
  }

  private static void assertRefusesAFilterThatHasChangedOrGone(Jedis redis) throws IOException {
    RedisFilter stale = new RedisFilter(redis, "seen");
    RedisFilter.publish(redis, "seen", BloomFilter.create(900, 0.1));
    assertThatThrownBy(() -> stale.add("a")).hasMessageContaining("another shape");
    redis.del("seen");
    assertThatThrownBy(() -> stale.mightContain("a")).hasMessageContaining("gone");
    assertThatThrownBy(stale::read).isInstanceOf(FilterFormatException.class);
  }
}
