package io.bloomfold.benchmarks.kernels;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.bloomfold.benchmarks.report.Samples;
import io.bloomfold.benchmarks.report.Table;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.runner.RunnerException;

/** The measurement behind the choice of hash. Keys stay in cache, and their lengths vary. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
public class HashBenchmark {
  private static final int KEYS = 50_000;

  @Param("rapidhash")
  public String hash;

  /** The shortest and the longest key are this far from 80 bytes. */
  @Param("20")
  public int spread;

  private Hasher64 hasher;
  private final byte[][] keys = new byte[KEYS][];

  @Setup
  public void makeKeys() {
    hasher =
        switch (hash) {
          case "rapidhash" -> Hashing.rapidhashV3();
          case "XXH3" -> Hashing.xxh3_64();
          default -> Hashing.komihash5_0();
        };
    SplittableRandom random = new SplittableRandom(1);
    Arrays.setAll(keys, i -> new byte[random.nextInt(80 - spread, 81 + spread)]);
    Arrays.stream(keys).forEach(random::nextBytes);
  }

  @Benchmark
  public long hashAll() {
    long sum = 0;
    for (byte[] key : keys) {
      sum += hasher.hashBytesToLong(key, 0, key.length);
    }
    return sum;
  }

  public static void run(int rounds) throws RunnerException {
    List<String> hashes = List.of("rapidhash", "XXH3", "komihash");
    Map<String, Samples> times = new HashMap<>();
    for (int round = 0; round < rounds; round++) {
      for (String spread : List.of("20", "60")) {
        for (String hash : hashes) {
          var options =
              Jmh.singleShots(HashBenchmark.class, 200, 300)
                  .param("hash", hash)
                  .param("spread", spread);
          double nanos =
              Jmh.fork(options).stream()
                  .mapToDouble(shot -> shot.getPrimaryResult().getScore())
                  .average()
                  .orElseThrow();
          times.computeIfAbsent(hash + spread, key -> new Samples()).add(nanos / KEYS);
        }
      }
    }
    Table.start("Hashes", "Hash", "60 to 100 bytes, ns", "20 to 140 bytes, ns");
    for (String hash : hashes) {
      Table.row(
          hash, String.valueOf(times.get(hash + "20")), String.valueOf(times.get(hash + "60")));
    }
  }
}
