package io.bloomfold.hadoop.internal.state.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyFileTest {
  @TempDir private Path folder;
  private StateFiles files;

  @BeforeEach
  void open() throws IOException {
    files = new StateFiles(new org.apache.hadoop.fs.Path(folder.toUri()), new Configuration());
  }

  private static KeyTable table(ToLongFunction<String> hash, List<String> keys) {
    KeyTable table = new KeyTable();
    keys.forEach(key -> table.add(hash.applyAsLong(key), 0, key.getBytes(UTF_8), 0, key.length()));
    table.sort(new HashRange(0, 0));
    return table;
  }

  private static long spread(String key) {
    return new SplittableRandom(key.hashCode()).nextLong();
  }

  private static List<String> numbers(int count) {
    return IntStream.range(0, count).mapToObj(Integer::toString).toList();
  }

  private StoredFile write(KeyTable table) throws IOException {
    try (KeyFileWriter writer = new KeyFileWriter(files, "keys", 12)) {
      Entry entry = new Entry();
      for (int key = 0; key < table.size(); key++) {
        table.read(key, entry);
        entry.run = 1 + key % 3;
        entry.lastSeen = 3;
        writer.add(entry);
      }
      return writer.finish().orElseThrow();
    }
  }

  private List<String> found(StoredFile file, KeyTable table) throws IOException {
    List<String> found = new ArrayList<>();
    KeyFile.lookUp(
        files,
        file,
        table,
        IntStream.range(0, table.size()).toArray(),
        (entry, key) -> found.add(new String(entry.copyOfKey(), UTF_8)));
    return found;
  }

  /** Stored states depend on this order. */
  @Test
  void shardsFollowTheSignedOrderOfHashes() {
    assertThat(
            LongStream.of(Long.MIN_VALUE, -1, 0, Long.MAX_VALUE)
                .map(hash -> HashRange.indexOf(hash, 3)))
        .containsExactly(0L, 3L, 4L, 7L);
  }

  /** No two real URLs with one 64-bit hash are known, so this goes below the public API. */
  @Test
  void keysWithOneHashAreToldApartByTheirBytes() throws IOException {
    String large = "x".repeat(5_000_000);
    KeyTable stored = table(String::length, List.of("aa", "bb", "aa", large + "a", large + "b"));
    assertThat(stored.size()).isEqualTo(4);

    List<String> found =
        found(
            write(stored),
            table(String::length, List.of("a", "cc", "bb", large + "b", large + "c")));
    assertThat(found).map(key -> key.replace(large, "large ")).containsExactly("bb", "large b");
  }

  @Test
  void aCursorGivesTheEntriesOfARangeAcrossPages() throws IOException {
    KeyTable table = table(KeyFileTest::spread, numbers(40_000));
    StoredFile file = write(table);
    for (HashRange range : new HashRange(0, 0).at(2)) {
      Entry entry = new Entry();
      int key = table.start(range);
      try (KeyCursor cursor =
          new KeyCursor(files, List.of(file), range.first(), range.last(), 10_000)) {
        for (; cursor.next(entry); key++) {
          assertThat(
                  entry.hash == table.hash(key)
                      && table.matches(key, entry)
                      && entry.run == 1 + key % 3
                      && entry.lastSeen == 3)
              .isTrue();
        }
      }
      assertThat(key).isEqualTo(table.end(range));
    }
  }

  @Test
  void noFlippedBitGoesUnnoticed() throws IOException {
    KeyTable table = table(KeyFileTest::spread, numbers(150));
    StoredFile file = write(table);
    byte[] good = Files.readAllBytes(folder.resolve("keys"));
    for (int at = 0; at < good.length; at++) {
      byte[] bad = good.clone();
      bad[at] ^= (byte) (1 << at % 8);
      Files.write(folder.resolve("keys"), bad);
      FileCache.clear();
      assertThatIOException()
          .isThrownBy(() -> found(file, table))
          .withMessageContaining("the state is damaged");
    }
  }

  @Test
  void aColumnOfAnyWidthGivesItsNumbersBack() {
    Random random = new Random(1);
    for (int width = 0; width <= Long.SIZE; width++) {
      long mask = width == 0 ? 0 : -1L >>> -width << random.nextInt(Long.SIZE - width + 1);
      long base = random.nextLong();
      long[] values =
          random.longs(1 + random.nextInt(200)).map(value -> base + (value & mask)).toArray();
      ByteBuffer bytes = ByteBuffer.allocate(PackedColumn.mostBytes(values.length));
      PackedColumn.write(values, values.length, bytes);

      PackedColumn column = new PackedColumn();
      assertThat(column.open(bytes, 0, values.length)).isEqualTo(bytes.position());
      assertThat(IntStream.range(0, values.length).mapToLong(column::get).toArray())
          .isEqualTo(values);
    }
  }
}
