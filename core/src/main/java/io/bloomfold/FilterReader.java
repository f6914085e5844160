package io.bloomfold;

import io.bloomfold.internal.format.FrameReader;
import io.bloomfold.internal.format.FrameSource;
import io.bloomfold.internal.format.Kind;
import io.bloomfold.internal.format.MappedSource;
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

  static <F extends Filter> F read(FrameSource source, Class<F> type) throws IOException {
    FrameReader reader = source.open();
    Kind kind = Kind.of(reader.header());
    if (!type.isAssignableFrom(classOf(kind))) {
      throw new FilterFormatException(
          "expected a " + type.getSimpleName() + ", but found a " + classOf(kind).getSimpleName());
    }
    KeyType keyType = KeyType.read(reader.header());
    try {
      return type.cast(
          switch (kind) {
            case PLAIN -> BloomFilter.read(source, reader, keyType);
            case COUNTING -> CountingBloomFilter.read(source, reader, keyType);
            case SCALABLE -> ScalableBloomFilter.read(source, reader, keyType);
            case CONCURRENT -> new ConcurrentBloomFilter(BloomFilter.read(source, reader, keyType));
            case BITMAP -> BitmapFilter.read(source, reader);
          });
    } catch (OutOfMemoryError full) {
      // All that the failed read allocated is garbage now, so the JVM can go on.
      throw new FilterFormatException(
          "cannot load the filter into a heap of "
              + Runtime.getRuntime().maxMemory()
              + " bytes; raise -Xmx, or map the file");
    }
  }

  private static <F extends Filter> F readFile(Path file, FrameSource source, Class<F> type)
      throws IOException {
    if (Files.isDirectory(file)) {
      throw new FilterFormatException(file + ": not a Bloomfold filter: it is a directory");
    }
    return readWhole(file.toString(), source, type);
  }

  static <F extends Filter> F readWhole(String name, FrameSource source, Class<F> type)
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
