package io.bloomfold;

import io.bloomfold.internal.format.FrameReader;
import io.bloomfold.internal.format.Header;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a header, and hands the rest to the kind of filter that it names. */
final class FilterReader {
  private FilterReader() {}

  static <F extends Filter> F load(Path file, Class<F> type) throws IOException {
    if (Files.isDirectory(file)) {
      throw new FilterFormatException(file + ": not a Bloomfold filter: it is a directory");
    }
    try (InputStream in = Files.newInputStream(file)) {
      F filter = read(in, type);
      if (in.read() >= 0) {
        throw new FilterFormatException("damaged filter: there are bytes after its end mark");
      }
      return filter;
    } catch (FilterFormatException e) {
      throw new FilterFormatException(file + ": " + e.getMessage());
    }
  }

  static <F extends Filter> F read(InputStream in, Class<F> type) throws IOException {
    FrameReader reader = new FrameReader(in);
    Header header = reader.header();
    Header.requireKnown("kind of filter", header.kind(), Header.PLAIN);
    return type.cast(BloomFilter.read(reader, KeyType.ofCode(header.keyType())));
  }
}
