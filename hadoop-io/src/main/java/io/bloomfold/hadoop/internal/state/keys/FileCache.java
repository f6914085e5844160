package io.bloomfold.hadoop.internal.state.keys;

import io.bloomfold.BloomFilter;
import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.CallableRaisingIOE;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what this JVM has decoded of states' files, in an eighth of its heap. Files never change
 * and their names are never used again, so nothing here goes stale.
 */
public final class FileCache {
  private static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 8;

  /** About what an entry and its key take. */
  private static final int ENTRY_BYTES = 500;

  private static final Map<Key, Cached> HELD = new LinkedHashMap<>(16, 0.75f, true);
  private static long heldBytes;

  private record Key(Path root, StoredFile file, Class<?> type) {}

  private record Cached(Object value, long bytes) {}

  private FileCache() {}

  /** Returns what a file was decoded to, or decodes it now. */
  public static <T> T get(
      StateFiles files,
      StoredFile file,
      Class<T> type,
      CallableRaisingIOE<T> decoding,
      ToLongFunction<T> bytes)
      throws IOException {
    Cached held = find(new Key(files.root(), file, type));
    if (held != null) {
      return type.cast(held.value);
    }
    T value = files.decode(file, decoding);
    put(files, file, value, bytes.applyAsLong(value));
    return value;
  }

  /** Returns the filter that is a file's tail. */
  public static BloomFilter filter(StateFiles files, StoredFile file) throws IOException {
    return get(
        files,
        file,
        BloomFilter.class,
        () -> BloomFilter.readFrom(RangeReader.tailOf(files, file)),
        BloomFilter::heapBytes);
  }

  /** Forgets everything, as a new application would have. */
  public static synchronized void clear() {
    HELD.clear();
    heldBytes = 0;
  }

  /** Holds a value, or notes that it has grown. Those that were used longest ago make room. */
  static synchronized void put(StateFiles files, StoredFile file, Object value, long bytes) {
    Cached old =
        HELD.put(
            new Key(files.root(), file, value.getClass()), new Cached(value, bytes + ENTRY_BYTES));
    heldBytes += bytes + ENTRY_BYTES - (old == null ? 0 : old.bytes);
    for (Iterator<Cached> oldest = HELD.values().iterator(); heldBytes > MOST_BYTES; ) {
      heldBytes -= oldest.next().bytes;
      oldest.remove();
    }
  }

  private static synchronized @Nullable Cached find(Key key) {
    return HELD.get(key);
  }
}
