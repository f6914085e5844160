package io.bloomfold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/** Keys, round trips and assertions that the tests share. */
final class Fixtures {
  private Fixtures() {}

  static long[] randomKeys(long seed, int count) {
    return new SplittableRandom(seed).longs(count).toArray();
  }

  static BloomFilter filterOf(Shape shape, long... keys) {
    BloomFilter filter = BloomFilter.create(shape);
    filter.addAll(keys);
    return filter;
  }

  static int countFound(Filter filter, long[] keys) {
    boolean[] found = new boolean[keys.length];
    filter.mightContain(keys, found);
    int count = 0;
    for (boolean one : found) {
      count += one ? 1 : 0;
    }
    return count;
  }

  static void assertAllFound(Filter filter, long[] keys) {
    assertThat(countFound(filter, keys)).as("keys found").isEqualTo(keys.length);
  }

  /** Allows four standard deviations, and demands enough probes that twice the rate would fail. */
  static void assertWithinRate(String what, long hits, long probes, double rate) {
    double expected = probes * rate;
    assertThat(expected).as("expected hits, for the test's power").isGreaterThanOrEqualTo(50);
    assertThat((double) hits).as(what).isLessThanOrEqualTo(expected + 4 * Math.sqrt(expected));
  }

  static byte[] bytesOf(Filter filter) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      filter.writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }

  static Filter read(byte[] bytes) throws IOException {
    return Filter.readFrom(new ByteArrayInputStream(bytes));
  }

  static byte[] serialize(Object object) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(object);
    }
    return bytes.toByteArray();
  }

  static Object deserialize(byte[] bytes) throws IOException, ClassNotFoundException {
    return new ObjectInputStream(new ByteArrayInputStream(bytes)).readObject();
  }

  /** Runs a class in a JVM that has neither Kryo nor the Vector API, and returns its output. */
  static String runJvm(List<String> flags, Class<?> main, String... arguments) throws Exception {
    String separator = System.getProperty("path.separator");
    String classPath =
        Arrays.stream(System.getProperty("java.class.path").split(separator))
            .filter(entry -> !entry.contains("kryo"))
            .collect(Collectors.joining(separator));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(flags);
    command.addAll(List.of("-cp", classPath, main.getName()));
    command.addAll(List.of(arguments));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output.strip();
  }
}
