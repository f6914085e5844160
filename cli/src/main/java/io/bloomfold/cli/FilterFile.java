package io.bloomfold.cli;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.bloomfold.Filter;
import io.bloomfold.internal.format.Header;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads and replaces filter files. "-" is standard input or output. */
final class FilterFile {
  static final String STANDARD = "-";

  /** Makes the filter to store. */
  interface Maker {
    Filter make() throws IOException;
  }

  private FilterFile() {}

  /** Opens a filter for reading alone: mapped if it is a file, so that any size works. */
  static Filter view(Path file, Console console) throws IOException {
    return Files.isRegularFile(file) && !isStandard(file) ? Filter.map(file) : load(file, console);
  }

  static Filter load(Path file, Console console) throws IOException {
    return isStandard(file) ? Filter.readFrom(console.in()) : Filter.load(file);
  }

  /**
   * Makes a filter and stores it atomically. While a file that exists is being replaced, other
   * commands wait, so none works from a state that is about to be overwritten.
   */
  static void replace(Path file, Console console, Maker maker) throws IOException {
    Filter filter;
    if (isStandard(file)) {
      filter = maker.make();
      filter.writeTo(console.out());
    } else if (!Files.exists(file)) {
      if (!Files.isDirectory(file.toAbsolutePath().resolveSibling(""))) {
        throw new NoSuchFileException(file.toString(), null, "its directory does not exist");
      }
      filter = maker.make();
      filter.save(file);
    } else {
      Path real = file.toRealPath();
      requireFilter(real);
      // The lock has a file of its own, which stays, because the filter's file is replaced.
      try (FileChannel lock =
          FileChannel.open(
              real.resolveSibling("." + real.getFileName() + ".lock"), CREATE, WRITE)) {
        lock.lock();
        filter = maker.make();
        filter.save(real);
      }
    }
    new Inspection(filter).warnings().forEach(console::warn);
  }

  static boolean isStandard(Path file) {
    return file.toString().equals(STANDARD);
  }

  /** Keeps a slip in the arguments from replacing someone's data. */
  private static void requireFilter(Path file) throws IOException {
    if (Files.isRegularFile(file)) {
      try (InputStream in = Files.newInputStream(file)) {
        if (Header.couldStart(in.readNBytes(Long.BYTES))) {
          return;
        }
      }
    }
    throw new IOException(file + " exists and is not a Bloomfold filter, so it was left alone");
  }
}
