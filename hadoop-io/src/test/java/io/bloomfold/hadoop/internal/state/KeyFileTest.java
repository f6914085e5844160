package io.bloomfold.hadoop.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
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
  void keysWithOneHashAreToldApartByTheirBytes(@TempDir Path folder) throws IOException {
    ShardFiles files =
        new ShardFiles(
            new org.apache.hadoop.fs.Path(folder.toUri()), "new", 0, new Configuration());
    String large = "x".repeat(300_000);
    KeyTable stored = table("aa", "bb", "aa", large + "a", large + "b");
    assertThat(stored.size()).isEqualTo(4);
    State.ShardFile written =
        KeyFileWriter.write(files, 0, stored, new int[] {0, 1, 2, 3}, key -> 1);
    boolean[] found = new boolean[5];
    try (KeyFile file = new KeyFile(files, written, Set.of(1))) {
      file.markSeen(
          table("a", "cc", "bb", large + "b", large + "c"), new int[] {0, 1, 2, 3, 4}, found);
    }
    assertThat(found).containsExactly(false, false, true, true, false);
  }
}
