package io.bloomfold;

import static io.bloomfold.Fixtures.bytesOf;
import static io.bloomfold.Fixtures.randomKeys;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the kinds that take text and bytes promise besides. */
abstract class HashedFilterContract<F extends HashedFilter> extends FilterContract<F> {
  @Override
  final void addAll(F filter, long[] keys) {
    filter.addAll(keys);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a", "https://例.example/é?😀"})
  void everyFormOfAKeyIsTheSameKey(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    byte[] padded = ("<<" + text + ">").getBytes(UTF_8);
    List<Predicate<F>> adds =
        List.of(
            f -> f.add(text),
            f -> f.add(new StringBuilder(text)),
            f -> f.add(bytes),
            f -> f.add(padded, 2, bytes.length),
            f -> f.add(ByteBuffer.wrap(padded, 2, bytes.length)),
            f -> f.addHash(KeyHash.of(text)));
    for (Predicate<F> add : adds) {
      F filter = create(100, 1e-6);
      assertThat(filter.mightContain(text)).isFalse();
      assertThat(add.test(filter)).isTrue();
      assertThat(add.test(filter)).isFalse();
      assertThat(filter.keyType()).isEqualTo(KeyType.BYTES);
      assertThat(filter.mightContain(text)).isTrue();
      assertThat(filter.mightContain(bytes)).isTrue();
      assertThat(filter.mightContain(padded, 2, bytes.length)).isTrue();
      assertThat(filter.mightContain(ByteBuffer.wrap(bytes))).isTrue();
      assertThat(filter.mightContainHash(KeyHash.of(bytes))).isTrue();
      assertThat(filter.mightContain(padded)).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.01, 1e-6})
  void aBatchAddsAsSingleCallsDo(double fpp) {
    long[] keys = randomKeys(20, 3000);
    F single = create(keys.length, fpp);
    Arrays.stream(keys).forEach(single::add);
    assertThat(filled(keys, fpp)).isEqualTo(single);
  }

  @Test
  void batchesOfTextBytesAndHashesAgree() {
    String[] texts = IntStream.range(0, 1000).mapToObj(i -> "key " + i).toArray(String[]::new);
    byte[][] bytes = Arrays.stream(texts).map(t -> t.getBytes(UTF_8)).toArray(byte[][]::new);
    long[] hashes = Arrays.stream(texts).mapToLong(KeyHash::of).toArray();
    List<F> filters = List.of(create(600, 0.01), create(600, 0.01), create(600, 0.01));
    filters.get(0).addAll(Arrays.copyOf(texts, 600));
    filters.get(1).addAll(Arrays.copyOf(bytes, 600));
    filters.get(2).addAllHashes(Arrays.copyOf(hashes, 600));
    F filter = filters.get(0);
    assertThat(filters).containsOnly(filter);

    boolean[][] found = new boolean[4][texts.length];
    for (int i = 0; i < texts.length; i++) {
      found[0][i] = filter.mightContain(texts[i]);
    }
    filter.mightContain(texts, found[1]);
    filter.mightContain(bytes, found[2]);
    filter.mightContainHashes(hashes, found[3]);
    assertThat(Arrays.copyOf(found[0], 600)).containsOnly(true);
    assertThat(found[0])
        .contains(false)
        .isEqualTo(found[1])
        .isEqualTo(found[2])
        .isEqualTo(found[3]);
  }

  @Test
  void aBadKeyChangesNothing() {
    F filter = create(10, 0.01);
    assertThatThrownBy(() -> filter.add((String) null)).isInstanceOf(NullPointerException.class);
    assertThatThrownBy(() -> filter.add(new byte[4], 2, 3))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThat(filter).isEqualTo(create(10, 0.01));
  }

  @Test
  void bothTypesOfKeyAreRecorded() {
    F filter = create(10, 0.01);
    filter.add(7);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> filter.keyType().requireCompatible(KeyType.BYTES))
        .withMessageContainingAll("integer", "text");
    filter.add("7");
    assertThat(filter.keyType()).isEqualTo(KeyType.MIXED);
  }

  @Test
  void aMergeOfOtherKeyTypesIsRefused() {
    F integers = create(10, 0.01);
    F texts = create(10, 0.01);
    integers.add(1);
    texts.add("1");
    byte[] before = bytesOf(integers);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> merge(integers, texts))
        .withMessageContaining("key types differ (INTEGER and BYTES)");
    assertThat(bytesOf(integers)).isEqualTo(before);

    F empty = create(10, 0.01);
    merge(empty, texts);
    assertThat(empty.keyType()).isEqualTo(KeyType.BYTES);
  }
}
