package io.bloomfold.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomfold.BloomFilter;
import io.bloomfold.KeyType;
import io.bloomfold.Shape;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Jedis;

/**
 * A filter of text that many processes share, as one Redis string: an empty filter of its shape,
 * and then its bits. Like a {@link Jedis}, an instance serves one thread.
 */
final class RedisFilter {
  /** What a Redis string can hold, with room for the shape. */
  private static final long MOST_BYTES = (512 << 20) - 1024;

  /**
   * Sets or gets bits, and says if any was clear. A filter that is gone must not pass for empty.
   */
  private static final String SCRIPT =
      """
      if redis.call('GETRANGE', KEYS[1], 0, #ARGV[1] - 1) ~= ARGV[1] then
        return redis.error_reply('the filter is gone, or was published with another shape')
      end
      local absent = 0
      for i = 3, #ARGV do
        if redis.call('GETBIT', KEYS[1], ARGV[i]) == 0 then
          absent = 1
          if ARGV[2] == 'add' then redis.call('SETBIT', KEYS[1], ARGV[i], 1) end
        end
      end
      return absent
      """;

  private final Jedis redis;
  private final byte[] name;
  private final BloomFilter empty;
  private final byte[] prefix;

  /** Opens a filter that has been published. */
  RedisFilter(Jedis redis, String name) throws IOException {
    this.redis = redis;
    this.name = bytes(name);
    this.empty = BloomFilter.readFrom(new ByteArrayInputStream(redis.getrange(this.name, 0, 1023)));
    this.prefix = prefix(empty.shape()).toByteArray();
  }

  /** Stores a filter, or replaces one, in a single step. */
  static void publish(Jedis redis, String name, BloomFilter filter) throws IOException {
    filter.keyType().requireCompatible(KeyType.BYTES);
    if (filter.sizeInBytes() > MOST_BYTES) {
      throw new IllegalArgumentException(
          "a filter of " + filter.sizeInBytes() + " bytes is over Redis's limit of 512 MiB");
    }
    ByteArrayOutputStream value = prefix(filter.shape());
    filter.writeBits(value);
    redis.set(bytes(name), value.toByteArray());
  }

  /** Adds a key in one round trip. Of all processes, at most one is told that it was new. */
  boolean add(String key) {
    return wasAbsent("add", key);
  }

  boolean mightContain(String key) {
    return !wasAbsent("test", key);
  }

  /** Returns the filter as it is now. */
  BloomFilter read() throws IOException {
    InputStream value = new ByteArrayInputStream(redis.getrange(name, 0, -1));
    return BloomFilter.readBits(value, BloomFilter.readFrom(value).shape(), KeyType.BYTES);
  }

  private boolean wasAbsent(String action, String key) {
    List<byte[]> arguments = new ArrayList<>(List.of(prefix, bytes(action)));
    for (long position : empty.bitPositions(key)) {
      // Redis counts a byte's bits from the top, and Bloomfold from the bottom.
      arguments.add(bytes(Long.toString(8L * prefix.length + (position ^ 7))));
    }
    return redis.eval(bytes(SCRIPT), List.of(name), arguments).equals(1L);
  }

  private static ByteArrayOutputStream prefix(Shape shape) throws IOException {
    ByteArrayOutputStream prefix = new ByteArrayOutputStream();
    BloomFilter.create(shape).writeTo(prefix);
    return prefix;
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
