package io.bloomfold;

import static io.bloomfold.Fixtures.assertAllFound;
import static io.bloomfold.Fixtures.assertWithinRate;
import static io.bloomfold.Fixtures.bytesOf;
import static io.bloomfold.Fixtures.countFound;
import static io.bloomfold.Fixtures.randomKeys;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every kind of filter promises. */
abstract class FilterContract<F extends Filter> {
  abstract F create(long expectedKeys, double fpp);

  abstract void addAll(F filter, long[] keys);

  abstract void merge(F into, F from);

  final F filled(long[] keys, double fpp) {
    F filter = create(Math.max(1, keys.length), fpp);
    addAll(filter, keys);
    return filter;
  }

  @Test
  void anEmptyFilterHoldsNothing() throws IOException {
    F filter = create(1000, 0.01);
    assertThat(countFound(filter, randomKeys(1, 1000))).isZero();
    assertThat(filter.approximateCount()).isZero();
    assertThat(filter.expectedFpp()).isZero();
    assertThat(filter.keyType())
        .isEqualTo(filter instanceof BitmapFilter ? KeyType.INTEGER : KeyType.NONE);
    assertThat(Fixtures.read(bytesOf(filter))).isEqualTo(filter);
  }

  @Test
  void integersOfAnyWidthAreOneKey() {
    F filter = filled(new long[] {-7, 0, Long.MIN_VALUE, Long.MAX_VALUE}, 0.001);
    assertThat(filter.mightContain((short) -7)).isTrue();
    assertThat(filter.mightContain(-7)).isTrue();
    assertAllFound(filter, new long[] {-7, 0, Long.MIN_VALUE, Long.MAX_VALUE});
    assertThat(filter.keyType()).isEqualTo(KeyType.INTEGER);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.1, 0.01, 1e-4})
  void findsEveryKeyAndKeepsItsRate(double fpp) {
    long[] keys = randomKeys(2, 50_000);
    F filter = filled(keys, fpp);
    assertAllFound(filter, keys);
    assertWithinRate(
        "absent keys found", countFound(filter, randomKeys(3, 1_000_000)), 1_000_000, fpp);
    assertThat(filter.expectedFpp()).isLessThanOrEqualTo(fpp);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 255, 256, 257, 5000})
  void aBatchAnswersAsSingleCallsDo(int count) {
    F filter = filled(randomKeys(4, 2000), 1e-5);
    long[] probes = randomKeys(4, count);
    boolean[] found = new boolean[count + 1];
    filter.mightContain(probes, found);
    for (int i = 0; i < count; i++) {
      assertThat(found[i]).isEqualTo(filter.mightContain(probes[i]));
    }
    assertThat(found[count]).isFalse();
  }

  @Test
  void aBatchNeedsRoomForItsAnswers() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> create(10, 0.01).mightContain(new long[3], new boolean[2]))
        .withMessageContainingAll("2", "3");
  }

  @Test
  void aMergeHoldsAndCountsTheUnion() {
    long[] keys = randomKeys(5, 100_000);
    F left = create(keys.length, 0.01);
    F right = create(keys.length, 0.01);
    addAll(left, Arrays.copyOfRange(keys, 0, 30_000));
    addAll(right, Arrays.copyOfRange(keys, 20_000, 100_000));
    byte[] rightBefore = bytesOf(right);
    merge(left, right);
    assertAllFound(left, keys);
    assertThat(left.approximateCount()).isCloseTo(100_000, withinPercentage(2));
    assertThat(bytesOf(right)).isEqualTo(rightBefore);
  }

  @Test
  void aCopyIsEqualAndIndependent() {
    F filter = filled(randomKeys(6, 1000), 0.01);
    Filter copy = filter.copy();
    byte[] before = bytesOf(filter);
    assertThat(copy).isEqualTo(filter).hasSameHashCodeAs(filter);
    addAll(filter, randomKeys(7, 100));
    assertThat(copy).isNotEqualTo(filter);
    assertThat(bytesOf(copy)).isEqualTo(before);
  }

  @Test
  void manyThreadsReadOneFilter() throws Exception {
    long[] keys = randomKeys(8, 100_000);
    F filter = filled(keys, 1e-4);
    Callable<Long> reader =
        () -> countFound(filter, keys) + Arrays.stream(keys).filter(filter::mightContain).count();
    ExecutorService threads = Executors.newFixedThreadPool(8);
    try {
      for (Future<Long> found :
          threads.invokeAll(Stream.generate(() -> reader).limit(8).toList())) {
        assertThat(found.get()).isEqualTo(2L * keys.length);
      }
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void aReaderConsumesExactlyOneFilter() throws IOException {
    F first = filled(randomKeys(9, 300_000), 0.01);
    F second = filled(randomKeys(10, 3), 0.01);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    first.writeTo(out);
    second.writeTo(out);
    out.write(42);
    InputStream in = new ByteArrayInputStream(out.toByteArray());
    assertThat(Filter.readFrom(in)).isEqualTo(first);
    assertThat(Filter.readFrom(in)).isEqualTo(second);
    assertThat(in.readAllBytes()).containsExactly(42);
  }

  @Test
  void aFileHoldsTheFormat(@TempDir Path folder) throws IOException {
    F filter = filled(randomKeys(11, 1000), 0.01);
    Path file = folder.resolve("a filter");
    filter.save(file);
    assertThat(Files.readAllBytes(file)).isEqualTo(bytesOf(filter));
    assertThat(Filter.load(file)).isEqualTo(filter);
  }

  @Test
  void aMappedFileAnswersAlikeAndCannotChange(@TempDir Path folder) throws IOException {
    for (int count : new int[] {0, 20, 2000}) {
      long[] keys = randomKeys(17, count);
      F filter = create(2000, 1e-4);
      addAll(filter, keys);
      Path file = folder.resolve("filter");
      filter.save(file);
      @SuppressWarnings("unchecked") // The next assertion shows that it is of the same class.
      F mapped = (F) Filter.map(file);
      assertThat(mapped).hasSameClassAs(filter).isEqualTo(filter).hasSameHashCodeAs(filter);
      assertThat(LongStream.of(randomKeys(17, 20_000)))
          .allMatch(key -> mapped.mightContain(key) == filter.mightContain(key));
      assertAllFound(mapped, keys);
      assertThat(mapped.expectedFpp()).isEqualTo(filter.expectedFpp());
      assertThat(mapped.approximateCount()).isEqualTo(filter.approximateCount());
      assertThatThrownBy(() -> addAll(mapped, new long[] {1}))
          .isInstanceOf(UnsupportedOperationException.class);
      assertThatThrownBy(() -> merge(mapped, filter))
          .isInstanceOf(UnsupportedOperationException.class);
      assertThat(bytesOf(mapped)).isEqualTo(Files.readAllBytes(file));

      F empty = create(2000, 1e-4);
      merge(empty, mapped);
      assertThat(mapped.copy()).isEqualTo(filter).isEqualTo(empty);
    }
  }

  @Test
  void everyTruncationAndFlippedBitIsRefused() {
    byte[] whole = bytesOf(filled(randomKeys(12, 20), 0.01));
    for (int length = 0; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertThatThrownBy(() -> Fixtures.read(cut))
          .isInstanceOf(FilterFormatException.class)
          .hasMessageContaining("truncated");
    }
    for (int bit = 0; bit < whole.length * 8; bit++) {
      byte[] flipped = whole.clone();
      flipped[bit / 8] ^= (byte) (1 << (bit % 8));
      assertThatThrownBy(() -> Fixtures.read(flipped)).isInstanceOf(FilterFormatException.class);
    }
  }

  @Test
  void javaSerializationCarriesTheFormat() throws Exception {
    F filter = filled(randomKeys(13, 10), 0.01);
    assertThat(Fixtures.serialize(filter)).containsSequence(bytesOf(filter));
    List<F> both = List.of(filter, filled(randomKeys(14, 300_000), 0.01));
    assertThat(Fixtures.deserialize(Fixtures.serialize(both))).isEqualTo(both);
  }

  @Test
  void plainKryoCarriesTheFormat() {
    F filter = filled(randomKeys(15, 300_000), 0.01);
    Kryo kryo = new Kryo();
    kryo.setRegistrationRequired(true);
    kryo.register(filter.getClass());
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (Output out = new Output(bytes, 4096)) {
      kryo.writeClassAndObject(out, filter);
      out.writeString("next");
    }
    assertThat(bytes.toByteArray()).containsSequence(Arrays.copyOf(bytesOf(filter), 128));
    Input in = new Input(new ByteArrayInputStream(bytes.toByteArray()), 4096);
    assertThat(kryo.readClassAndObject(in)).isEqualTo(filter);
    assertThat(in.readString()).isEqualTo("next");
    assertThat(kryo.copy(filter)).isEqualTo(filter).isNotSameAs(filter);
  }

  @Test
  void unregisteredKryoReportsTruncationAsDamage() {
    F filter = filled(randomKeys(16, 1000), 0.01);
    Kryo kryo = new Kryo();
    kryo.setRegistrationRequired(false);
    Output out = new Output(4096, -1);
    kryo.writeClassAndObject(out, filter);
    assertThat(kryo.readClassAndObject(new Input(out.toBytes()))).isEqualTo(filter);
    Input cut = new Input(Arrays.copyOf(out.toBytes(), out.position() - 40));
    assertThatThrownBy(() -> kryo.readClassAndObject(cut))
        .isInstanceOf(UncheckedIOException.class)
        .hasCauseInstanceOf(FilterFormatException.class);
  }
}
