package io.bloomfold.benchmarks.data;

import java.util.SplittableRandom;

/** Makes URLs of 60 to 100 bytes that look like a crawl's: shared hosts and words, unique ends. */
public final class Urls {
  private static final int HOSTS = 100_000;
  private static final int PAGE_BYTES = 1000;
  private static final String[] WORDS =
      ("news article blog product category review guide archive forum thread video photo sport"
              + " travel health science market season report update weekly local world culture"
              + " design search profile events recipe garden finance mobile")
          .split(" ", -1);
  private static final String[] DOMAINS = {"com", "org", "net"};

  /** The rows of the crawl. */
  public static final long CRAWL_ROWS = 20_000_000;

  /** Drawing the crawl's rows at random from this many URLs makes 9% of them duplicates. */
  private static final long CRAWL_URLS = 104_000_000;

  private Urls() {}

  /** Returns a row of the crawl. */
  public static String crawled(long row) {
    return of(new SplittableRandom(row).nextLong(CRAWL_URLS));
  }

  /** Returns a row's 1,000 bytes of text, which compress to about a third. */
  public static String page(long row) {
    SplittableRandom random = new SplittableRandom(~row);
    StringBuilder page = new StringBuilder(PAGE_BYTES + 16);
    while (page.length() < PAGE_BYTES) {
      page.append(WORDS[random.nextInt(WORDS.length)]).append(' ');
    }
    return page.substring(0, PAGE_BYTES);
  }

  /** Returns the URL with this id. Different ids give different URLs. */
  public static String of(long id) {
    SplittableRandom random = new SplittableRandom(id);
    int host = random.nextInt(HOSTS);
    StringBuilder url = new StringBuilder(104).append("https://");
    url.append(WORDS[host % WORDS.length]).append(host).append(".example.");
    url.append(DOMAINS[host % DOMAINS.length]);
    for (int length = random.nextInt(42, 72); url.length() < length; ) {
      url.append('/').append(WORDS[random.nextInt(WORDS.length)]);
    }
    // Multiplying by an odd number is a bijection, so this part alone keeps ids apart.
    return url.append('/')
        .append(Long.toHexString(id * 0x9e3779b97f4a7c15L))
        .append(".html")
        .toString();
  }
}
