package io.bloomfold.sparktest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomfold.spark.internal.state.HashRange;
import io.bloomfold.spark.internal.state.KeyFile;
import io.bloomfold.spark.internal.state.KeyFileWriter;
import io.bloomfold.spark.internal.state.KeyTable;
import io.bloomfold.spark.internal.state.Parts;
import io.bloomfold.spark.internal.state.State;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No two real URLs with one 64-bit hash are known, so this goes below the public API. */
class KeyFileTest {
  private static KeyTable table(String... keys) {
    KeyTable table = new KeyTable();
    for (String key : keys) {
      table.add(key.length(), 0, key.getBytes(UTF_8), 0, key.length());
    }
    table.sort(new HashRange(0, 0));
    return table;
  }

  /** Stored states depend on this order. */
  @Test
  void shardsFollowTheSignedOrderOfHashes() {
    assertThat(
            LongStream.of(Long.MIN_VALUE, -1, 0, Long.MAX_VALUE)
                .map(hash -> HashRange.indexOf(hash, 3)))
        .containsExactly(0L, 3L, 4L, 7L);
  }

  @Test
  void keysWithOneHashAreToldApartByTheirBytes(@TempDir Path folder) {
    String root = folder.toUri().toString();
    List<String> seen =
        JavaSparkContext.fromSparkContext(TestSpark.local().sparkContext())
            .parallelize(List.of(0), 1)
            .map(
                shard -> {
                  Parts parts =
                      new Parts(new org.apache.hadoop.fs.Path(root), "parts", new Configuration());
                  String large = "x".repeat(300_000);
                  KeyTable stored = table("aa", "bb", "aa", large + "a", large + "b");
                  State.Part part =
                      KeyFileWriter.write(parts, 0, stored, new int[] {0, 1, 2, 3}, key -> 1);
                  boolean[] found = new boolean[5];
                  try (KeyFile file = new KeyFile(parts, part, Set.of(1))) {
                    file.markSeen(
                        table("a", "cc", "bb", large + "b", large + "c"),
                        new int[] {0, 1, 2, 3, 4},
                        found);
                  }
                  return stored.size() + Arrays.toString(found);
                })
            .collect();
    assertThat(seen).containsExactly("4[false, false, true, true, false]");
  }
}
