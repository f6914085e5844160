package io.bloomfold;

import io.bloomfold.internal.format.FrameReader;
import io.bloomfold.internal.format.Header;
import io.bloomfold.internal.format.MappedSource;
import io.bloomfold.internal.format.Source;
import io.bloomfold.internal.format.StreamSource;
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
      return readFile(file, new StreamSource(in), type);
    }
  }

  static Filter map(Path file, boolean verify) throws IOException {
    // A mapping outlives its channel.
    try (FileChannel channel = FileChannel.open(file)) {
      return readFile(file, new MappedSource(channel, verify), Filter.class);
    }
  }

  static <F extends Filter> F read(InputStream in, Class<F> type) throws IOException {
    return read(new StreamSource(in), type);
  }

  static <F extends Filter> F read(Source source, Class<F> type) throws IOException {
    FrameReader reader = source.open();
    Class<? extends Filter> kind = kind(reader.header());
    if (!type.isAssignableFrom(kind)) {
      throw new FilterFormatException(
          "expected a " + type.getSimpleName() + ", but found a " + kind.getSimpleName());
    }
    KeyType keyType = KeyType.read(reader.header());
    try {
      return type.cast(
          switch (reader.header().kind()) {
            case Header.PLAIN -> BloomFilter.read(source, reader, keyType);
            case Header.COUNTING -> CountingBloomFilter.read(source, reader, keyType);
            case Header.SCALABLE -> ScalableBloomFilter.read(source, reader, keyType);
            case Header.CONCURRENT ->
                new ConcurrentBloomFilter(BloomFilter.read(source, reader, keyType));
            default -> BitmapFilter.read(source, reader);
          });
    } catch (OutOfMemoryError full) {
      // All that the failed read allocated is garbage now, so the JVM can go on.
      throw new FilterFormatException(
          "cannot load the filter into a heap of "
              + Runtime.getRuntime().maxMemory()
              + " bytes; raise -Xmx, or map the file");
    }
  }

  private static <F extends Filter> F readFile(Path file, Source source, Class<F> type)
      throws IOException {
    if (Files.isDirectory(file)) {
      throw new FilterFormatException(file + ": not a Bloomfold filter: it is a directory");
    }
    return readWhole(file.toString(), source, type);
  }

  static <F extends Filter> F readWhole(String name, Source source, Class<F> type)
      throws IOException {
    try {
      F filter = read(source, type);
      if (!source.isAtEnd()) {
        throw new FilterFormatException("damaged filter: there are bytes after its end mark");
      }
      return filter;
    } catch (FilterFormatException e) {
      throw new FilterFormatException(name + ": " + e.getMessage());
    }
  }

  private static Class<? extends Filter> kind(Header header) throws FilterFormatException {
    return switch (header.kind()) {
      case Header.PLAIN -> BloomFilter.class;
      case Header.COUNTING -> CountingBloomFilter.class;
      case Header.SCALABLE -> ScalableBloomFilter.class;
      case Header.CONCURRENT -> ConcurrentBloomFilter.class;
      case Header.BITMAP -> BitmapFilter.class;
      default -> throw Header.unknown("kind of filter", header.kind());
    };
  }
}
