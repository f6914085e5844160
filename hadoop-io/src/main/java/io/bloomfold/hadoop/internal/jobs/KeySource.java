package io.bloomfold.hadoop.internal.jobs;

import io.bloomfold.KeyType;
import io.bloomfold.hadoop.internal.files.Compression;
import io.bloomfold.hadoop.internal.files.InputFiles;
import io.bloomfold.hadoop.internal.files.LineSplit;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.internal.lines.LineKey;
import io.bloomfold.internal.lines.LineReader;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** Where a job's keys come from. */
public enum KeySource {
  TEXT_LINES,
  INTEGER_LINES,
  SEQUENCE_FILES;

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
        throw SequenceKeys.unreadable(file.getPath(), e);
      }
    }
    return all;
  }

  boolean canSplit(Path file) {
    return this == SEQUENCE_FILES || !Compression.isCompressed(file.getName());
  }

  SplitKeys open(FileSplit split, Configuration conf) throws IOException {
    return this == SEQUENCE_FILES ? new SequenceKeys(split, conf) : lines(split, conf);
  }

  private LineKey lineKey() {
    return this == INTEGER_LINES ? LineKey.INTEGER : LineKey.TEXT;
  }

  private SplitKeys lines(FileSplit split, Configuration conf) throws IOException {
    FileStatus file = Locations.fileSystem(split.getPath(), conf).getFileStatus(split.getPath());
    LineReader lines =
        LineSplit.of(file, split.getStart(), split.getStart() + split.getLength()).open(conf);
    LineKey key = lineKey();
    return new SplitKeys() {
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
}
