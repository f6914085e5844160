package io.bloomfold.hadoop.internal.jobs;

import io.bloomfold.KeyType;
import io.bloomfold.hadoop.internal.files.Compression;
import io.bloomfold.hadoop.internal.files.InputFiles;
import io.bloomfold.hadoop.internal.files.LineSplit;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.internal.lines.LineKey;
import io.bloomfold.internal.lines.LineReader;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileRecordReader;

/** Where a job's keys come from. */
public enum KeySource {
  TEXT_LINES,
  INTEGER_LINES,
  SEQUENCE_FILES;

  /** The keys of one split, by their values. */
  interface Keys extends Closeable {
    boolean next() throws IOException, InterruptedException;

    long value() throws IOException;
  }

  /** Returns the one type of the files' keys, or refuses them. */
  KeyType keyType(InputFiles input) throws IOException {
    if (this != SEQUENCE_FILES) {
      return lineKey().type();
    }
    KeyType all = KeyType.NONE;
    for (FileStatus file : input.files()) {
      try (SequenceFile.Reader reader =
          new SequenceFile.Reader(input.conf(), SequenceFile.Reader.file(file.getPath()))) {
        KeyType type = RecordKey.type(reader.getKeyClass());
        all.requireCompatible(type);
        all = type;
      } catch (IOException | RuntimeException e) {
        throw unreadable(file.getPath(), e);
      }
    }
    return all;
  }

  boolean canSplit(Path file) {
    return this == SEQUENCE_FILES || !Compression.isCompressed(file.getName());
  }

  Keys open(FileSplit split, TaskAttemptContext task) throws IOException, InterruptedException {
    return this == SEQUENCE_FILES ? records(split, task) : lines(split, task.getConfiguration());
  }

  private LineKey lineKey() {
    return this == INTEGER_LINES ? LineKey.INTEGER : LineKey.TEXT;
  }

  private Keys lines(FileSplit split, Configuration conf) throws IOException {
    FileStatus file = Locations.fileSystem(split.getPath(), conf).getFileStatus(split.getPath());
    LineReader lines =
        LineSplit.of(file, split.getStart(), split.getStart() + split.getLength()).open(conf);
    LineKey key = lineKey();
    return new Keys() {
      @Override
      public boolean next() throws IOException {
        return lines.next();
      }

      @Override
      public long value() throws IOException {
        return key.value(lines);
      }

      @Override
      public void close() throws IOException {
        lines.close();
      }
    };
  }

  private static Keys records(FileSplit split, TaskAttemptContext task)
      throws IOException, InterruptedException {
    SequenceFileRecordReader<Object, Object> records = new SequenceFileRecordReader<>();
    records.initialize(split, task);
    return new Keys() {
      @Override
      public boolean next() throws IOException, InterruptedException {
        try {
          return records.nextKeyValue();
        } catch (IOException | RuntimeException e) {
          throw unreadable(split.getPath(), e);
        }
      }

      @Override
      public long value() {
        return RecordKey.value(records.getCurrentKey());
      }

      @Override
      public void close() throws IOException {
        records.close();
      }
    };
  }

  private static IOException unreadable(Path file, Exception cause) {
    String reason =
        cause instanceof EOFException
            ? "it is cut short, or not a SequenceFile"
            : cause.getMessage();
    return new IOException("cannot read " + Locations.display(file) + ": " + reason, cause);
  }
}
