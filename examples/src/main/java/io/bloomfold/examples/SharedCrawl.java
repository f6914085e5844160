package io.bloomfold.examples;

import io.bloomfold.BloomFilter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import redis.clients.jedis.Jedis;

/**
 * Crawlers share what they have seen through Redis, starting from a filter that a batch job built.
 * It needs {@code redis-server} on the path.
 */
public final class SharedCrawl {
  private static final int CRAWLERS = 4;

  private SharedCrawl() {}

  public static void main(String[] arguments) throws Exception {
    List<String> urls = Files.readAllLines(Path.of("data/urls.txt"));
    BloomFilter history = BloomFilter.create(100_000, 1e-6);
    urls.subList(0, 500).forEach(history::add);

    ExecutorService crawlers = Executors.newFixedThreadPool(CRAWLERS);
    try (LocalRedis server = new LocalRedis();
        Jedis redis = server.connect()) {
      RedisFilter.publish(redis, "seen", history);

      // Every crawler comes across every URL, and one of them gets to fetch it.
      Callable<Long> crawler = () -> crawl(server, urls);
      long fetched = 0;
      for (Future<Long> count : crawlers.invokeAll(Collections.nCopies(CRAWLERS, crawler))) {
        fetched += count.get();
      }
      System.out.println(fetched + " URLs fetched");

      urls.forEach(history::add);
      BloomFilter shared = new RedisFilter(redis, "seen").read();
      System.out.println("same bits as one filter of all: " + shared.equals(history));
    } finally {
      crawlers.shutdown();
    }
  }

  private static long crawl(LocalRedis server, List<String> urls) throws IOException {
    try (Jedis redis = server.connect()) {
      return urls.stream().filter(new RedisFilter(redis, "seen")::add).count();
    }
  }
}
