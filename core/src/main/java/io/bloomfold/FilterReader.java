package io.bloomfold;

import io.bloomfold.internal.format.FrameReader;
import io.bloomfold.internal.format.Header;
import io.bloomfold.internal.format.Kind;
import io.bloomfold.internal.format.MappedReader;
import io.bloomfold.internal.format.StreamReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a header, and hands the rest to the kind of filter that it names. */
final class FilterReader {
  private FilterReader() {}

  static <F extends Filter> F load(Path file, Class<F> type) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return readFile(file, new StreamReader(in), type);
    }
  }

  static Filter map(Path file, boolean verify) throws IOException {
    // A mapping outlives its channel.
    try (FileChannel channel = FileChannel.open(file)) {
      return readFile(file, new MappedReader(channel, verify), Filter.class);
    }
  }

  static <F extends Filter> F read(InputStream in, Class<F> type) throws IOException {
    return read(new StreamReader(in), type);
  }

  static <F extends Filter> F read(FrameReader reader, Class<F> type) throws IOException {
    Header header = reader.readHeader();
    Kind kind = Kind.of(header);
    if (!type.isAssignableFrom(classOf(kind))) {
      throw new FilterFormatException(
          "expected a " + type.getSimpleName() + ", but found a " + classOf(kind).getSimpleName());
    }
    KeyType keyType = KeyType.read(header);
    try {
      return type.cast(
          switch (kind) {
            case PLAIN -> BloomFilter.read(reader, header, keyType);
            case COUNTING -> CountingBloomFilter.read(reader, header, keyType);
            case SCALABLE -> ScalableBloomFilter.read(reader, header, keyType);
            case CONCURRENT -> new ConcurrentBloomFilter(BloomFilter.read(reader, header, keyType));
            case BITMAP -> BitmapFilter.read(reader, header);
          });
    } catch (OutOfMemoryError full) {
      // All that the failed read allocated is garbage now, so the JVM can go on.
      throw new FilterFormatException(
          "cannot load the filter into a heap of "
              + Runtime.getRuntime().maxMemory()
              + " bytes; raise -Xmx, or map the file");
    }
  }

  private static <F extends Filter> F readFile(Path file, FrameReader reader, Class<F> type)
      throws IOException {
    if (Files.isDirectory(file)) {
      throw new FilterFormatException(file + ": not a Bloomfold filter: it is a directory");
    }
    return readWhole(file.toString(), reader, type);
  }

  static <F extends Filter> F readWhole(String name, FrameReader reader, Class<F> type)
      throws IOException {
    try {
      F filter = read(reader, type);
      if (!reader.isAtEnd()) {
        throw new FilterFormatException("damaged filter: there are bytes after its end mark");
      }
      return filter;
    } catch (FilterFormatException e) {
      throw new FilterFormatException(name + ": " + e.getMessage());
    }
  }

  static Class<? extends Filter> classOf(Kind kind) {
    return switch (kind) {
      case PLAIN -> BloomFilter.class;
      case COUNTING -> CountingBloomFilter.class;
      case SCALABLE -> ScalableBloomFilter.class;
      case CONCURRENT -> ConcurrentBloomFilter.class;
      case BITMAP -> BitmapFilter.class;
    };
  }
}
