package io.bloomfold;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AllocationTest {
  /** A lower limit on inlining is what a caller with a long chain of its own calls leaves. */
  @ParameterizedTest
  @ValueSource(ints = {10, 11, 12, 13, 15})
  void compiledProbesAllocateNothingAtAnyDepth(int inlineLevels) throws Exception {
    List<String> flags =
        List.of(
            "--add-modules=jdk.incubator.vector", "-Xbatch", "-XX:MaxInlineLevel=" + inlineLevels);
    assertThat(Fixtures.runJvm(flags, Probes.class)).endsWith("bytes per key: 0");
  }

  /** Prints what the last of many rounds of adds and look-ups allocated. */
  static final class Probes {
    private static final long[] KEYS = Fixtures.randomKeys(1, 50_000);
    private static final BloomFilter FILTER = BloomFilter.create(200_000, 0.01);
    private static final CountingBloomFilter COUNTING = CountingBloomFilter.create(1000, 0.01);
    private static final byte[] BYTES = new byte[80];

    private static void singly() {
      for (long key : KEYS) {
        FILTER.add(key);
        FILTER.mightContain(key);
        FILTER.add(BYTES);
        COUNTING.add(key);
        COUNTING.remove(key);
      }
    }

    public static void main(String[] arguments) {
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      boolean[] found = new boolean[KEYS.length];
      long before = 0;
      for (int round = 0; round < 20; round++) {
        before = threads.getCurrentThreadAllocatedBytes();
        singly();
        FILTER.addAll(KEYS);
        FILTER.mightContain(KEYS, found);
      }
      long allocated = threads.getCurrentThreadAllocatedBytes() - before;
      System.out.println("bytes per key: " + allocated / KEYS.length);
    }
  }
}
