package io.bloomfold.hadoop.internal.state.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomfold.hadoop.internal.state.keys.Entry;
import io.bloomfold.hadoop.internal.state.keys.FileCache;
import io.bloomfold.hadoop.internal.state.keys.HashRange;
import io.bloomfold.hadoop.internal.state.keys.KeyCursor;
import io.bloomfold.hadoop.internal.state.keys.KeyFile;
import io.bloomfold.hadoop.internal.state.keys.KeyTable;
import io.bloomfold.hadoop.internal.state.keys.StateFiles;
import io.bloomfold.hadoop.internal.state.keys.StoredFile;
import io.bloomfold.hadoop.internal.state.model.Run;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.GZIPInputStream;
import org.apache.hadoop.conf.Configuration;

/**
 * A target of {@code ci/fuzz}: any file of a state is read, or is refused as damaged. An input's
 * first byte says which kind of file the rest is.
 */
public final class StateFuzzer {
  private static final int FORMAT_1_ENTRY = 32;
  private static final int PAGE_ENTRY = 28;
  private static final Path FOLDER = folder();
  private static final Configuration CONF = new Configuration();

  private enum Kind {
    MANIFEST_1,
    MANIFEST_2,
    KEYS_1,
    KEYS_2,
    SHARDS,
    RUNS
  }

  private StateFuzzer() {}

  /**
   * Given a directory, replays its inputs. Given golden states too, makes inputs of their files.
   */
  public static void main(String[] arguments) throws IOException {
    Path corpus = Path.of(arguments[0]);
    try (Stream<Path> files = Files.walk(Path.of(arguments[arguments.length - 1]))) {
      List<Path> inputs = files.filter(Files::isRegularFile).toList();
      for (Path input : inputs) {
        if (arguments.length == 1) {
          fuzzerTestOneInput(Files.readAllBytes(input));
        } else {
          seed(input, corpus.resolve("golden-" + inputs.indexOf(input)));
        }
      }
      System.out.println("fuzz: took " + inputs.size() + " files of states");
    }
  }

  /** Jazzer calls this with each input. */
  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    if (input.length < 8) {
      return;
    }
    FileCache.clear();
    byte[] bytes = Arrays.copyOfRange(input, 1, input.length);
    StateFiles files = new StateFiles(new org.apache.hadoop.fs.Path(FOLDER.toUri()), CONF);
    try {
      switch (Kind.values()[Math.floorMod(input[0], Kind.values().length)]) {
        case MANIFEST_1 -> readManifest(1, bytes);
        case MANIFEST_2 -> readManifest(2, bytes);
        case KEYS_1 -> readKeys(files, keysOfFormat1(bytes));
        case KEYS_2 -> readKeys(files, keysOfFormat2(bytes));
        case SHARDS ->
            files
                .decode(
                    store(bytes, 0),
                    () -> ManifestFormat2.readShards(new ByteArrayInputStream(bytes)))
                .values()
                .forEach(StoredFile::name);
        case RUNS ->
            Stream.of(
                    files.decode(
                        store(bytes, 0),
                        () -> ManifestFormat2.readRuns(new ByteArrayInputStream(bytes))))
                .forEach(Run::names);
      }
    } catch (IOException e) {
      if (!String.valueOf(e.getMessage()).startsWith("the state is damaged")) {
        throw e;
      }
    }
  }

  private static void seed(Path golden, Path input) throws IOException {
    String name = golden.getFileName().toString();
    boolean old = golden.toString().contains("/v1/");
    byte[] bytes = Files.readAllBytes(golden);
    Kind kind = old ? Kind.KEYS_1 : Kind.KEYS_2;
    if (name.startsWith("manifest")) {
      kind = old ? Kind.MANIFEST_1 : Kind.MANIFEST_2;
      bytes = Files.readAllLines(golden).get(1).getBytes(UTF_8);
    } else if (name.endsWith(".runs")) {
      kind = Kind.RUNS;
      bytes = new GZIPInputStream(new ByteArrayInputStream(bytes)).readAllBytes();
    } else if (name.endsWith(".list")) {
      kind = Kind.SHARDS;
    }
    Files.write(
        input, ByteBuffer.allocate(1 + bytes.length).put((byte) kind.ordinal()).put(bytes).array());
  }

  private static void readManifest(int format, byte[] json) throws IOException {
    byte[] text = new String(json, UTF_8).getBytes(UTF_8);
    String file =
        "bloomfold-state %d %08x\n%s"
            .formatted(format, crc(text, 0, text.length), new String(text, UTF_8));
    Manifest manifest = ManifestFile.read(file.getBytes(UTF_8), "manifest");
    manifest.state().bytes();
    manifest.state().with(manifest.state().expiry()).liveness();
    ManifestFile.read(ManifestFile.write(manifest.state()).getBytes(UTF_8), "its copy");
  }

  /** Reads all entries in order, and then looks them up. */
  private static void readKeys(StateFiles files, StoredFile file) throws IOException {
    KeyTable table = new KeyTable();
    table.add(0, 0, new byte[0], 0, 0);
    try (KeyCursor cursor =
        new KeyCursor(files, List.of(file), Long.MIN_VALUE, Long.MAX_VALUE, 100)) {
      for (Entry entry = new Entry(); cursor.next(entry) && table.size() < 1000; ) {
        byte[] key = entry.copyOfKey();
        table.add(entry.hash, 0, key, 0, key.length);
      }
    }
    table.sort(new HashRange(0, 0));
    KeyFile.lookUp(
        files, file, table, IntStream.range(0, table.size()).toArray(), (entry, key) -> {});
  }

  /** Repairs the checksums, or the fuzzer would never get past them. */
  private static StoredFile keysOfFormat1(byte[] bytes) throws IOException {
    ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    int end = bytes.length - Integer.BYTES;
    int index = end - Math.floorMod(in.getInt(end), end / FORMAT_1_ENTRY + 1) * FORMAT_1_ENTRY;
    for (int at = index; at < end; at += FORMAT_1_ENTRY) {
      in.putInt(at + 28, crc(bytes, in.getLong(at + 8), in.getInt(at + 24)));
    }
    StoredFile file = store(bytes, bytes.length - index);
    return new StoredFile(file.name(), file.bytes(), 0, file.checksum());
  }

  /** Does the same for a file of one page, or of two if its length is a multiple of five. */
  private static StoredFile keysOfFormat2(byte[] bytes) throws IOException {
    ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    int tail = Math.max(0, bytes.length - (bytes.length % 5 == 0 ? 2 : 1) * PAGE_ENTRY);
    for (int at = 0;
        at + 8 <= tail && in.getInt(at) >= 32 && in.getInt(at) <= tail - at;
        at += in.getInt(at)) {
      in.putInt(at + in.getInt(at) - Integer.BYTES, crc(bytes, at, in.getInt(at) - Integer.BYTES));
    }
    for (int at = tail; at + PAGE_ENTRY <= bytes.length; at += PAGE_ENTRY) {
      long end = at + 2 * PAGE_ENTRY <= bytes.length ? in.getLong(at + PAGE_ENTRY + 16) : tail;
      in.putInt(at + 24, crc(bytes, in.getLong(at + 16), end - in.getLong(at + 16)));
    }
    return store(bytes, bytes.length - tail);
  }

  private static StoredFile store(byte[] bytes, int tail) throws IOException {
    Files.write(FOLDER.resolve("file"), bytes);
    return new StoredFile("file", bytes.length, tail, crc(bytes, bytes.length - tail, tail));
  }

  private static int crc(byte[] bytes, long from, long length) {
    CRC32C crc = new CRC32C();
    if (from >= 0 && length >= 0 && from <= bytes.length - length) {
      crc.update(bytes, (int) from, (int) length);
    }
    return (int) crc.getValue();
  }

  private static Path folder() {
    try {
      Path folder = Files.createTempDirectory("state-fuzzer");
      folder.toFile().deleteOnExit();
      folder.resolve("file").toFile().deleteOnExit();
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
