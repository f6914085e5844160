package io.bloomfold.hadoop.internal.jobs;

import static java.util.Objects.requireNonNull;

import io.bloomfold.hadoop.internal.files.Locations;
import java.io.EOFException;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.jspecify.annotations.Nullable;

/** The keys of one split of a sequence file, which runs from a sync mark to a sync mark. */
final class SequenceKeys implements SplitKeys {
  private final Path file;
  private final SequenceFile.Reader reader;
  private final long end;
  private final long length;
  private @Nullable Object key;
  private @Nullable Object value;

  SequenceKeys(FileSplit split, Configuration conf) throws IOException {
    file = split.getPath();
    end = split.getStart() + split.getLength();
    length = file.getFileSystem(conf).getFileStatus(file).getLen();
    reader = new SequenceFile.Reader(conf, SequenceFile.Reader.file(file));
    if (split.getStart() > reader.getPosition()) {
      reader.sync(split.getStart());
    }
  }

  static IOException unreadable(Path file, Exception cause) {
    String reason = cause.getMessage();
    if (cause instanceof EOFException) {
      reason = "it is cut short, or not a SequenceFile";
    } else if (reason == null
        || cause instanceof NullPointerException
        || cause instanceof IndexOutOfBoundsException
        || cause instanceof NegativeArraySizeException) {
      // Hadoop trusts the lengths that it reads.
      reason = "it is damaged";
    }
    return new IOException("cannot read " + Locations.display(file) + ": " + reason, cause);
  }

  @Override
  public boolean next() throws IOException {
    try {
      long position = reader.getPosition();
      if (key == null && position >= end) {
        return false;
      }
      key = reader.next(key);
      if (key == null && reader.isBlockCompressed() && position < length) {
        // Hadoop takes a block that is cut short for the end of the file.
        throw new EOFException();
      } else if (key == null || (position >= end && reader.syncSeen())) {
        return false;
      }
      // This also moves the position to the end of the record's block.
      value = reader.getCurrentValue(value);
      return true;
    } catch (IOException | RuntimeException e) {
      throw unreadable(file, e);
    }
  }

  @Override
  public long value() {
    return RecordKey.value(requireNonNull(key));
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
