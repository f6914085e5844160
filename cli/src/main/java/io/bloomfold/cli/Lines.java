package io.bloomfold.cli;

import io.bloomfold.KeyHash;
import io.bloomfold.cli.internal.formats.Format;
import io.bloomfold.hadoop.internal.files.Compression;
import io.bloomfold.hadoop.internal.files.InputFiles;
import io.bloomfold.hadoop.internal.files.LineSplit;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.internal.lines.LineKey;
import io.bloomfold.internal.lines.LineReader;
import io.bloomfold.internal.urls.NormalForm;
import io.bloomfold.internal.urls.RuleSet;
import io.bloomfold.spark.UrlRules;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FilterInputStream;
import java.io.Flushable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.util.functional.ConsumerRaisingIOE;
import org.apache.hadoop.util.functional.FunctionRaisingIOE;
import org.jspecify.annotations.Nullable;

/** The lines of a command's inputs, in order, without Spark. The input "-" is standard input. */
final class Lines {
  static final String DESCRIPTION = "Line files, directories or globs (default: standard input).";

  private static final int CHUNK = 1 << 14;

  /** Decides about a reader's current line. */
  interface Choice {
    boolean picks(LineReader line) throws IOException;
  }

  /** Each opens an input, given what to flush before a read waits. */
  private final List<FunctionRaisingIOE<Flushable, LineReader>> inputs = new ArrayList<>();

  private final List<String> names = new ArrayList<>();
  private final @Nullable RuleSet rules;
  private long knownBytes;

  /**
   * Finds every input first, so that a missing one stops the command before it has done anything.
   */
  Lines(List<String> arguments, @Nullable UrlRules urls, Console console) throws IOException {
    rules = urls == null ? null : RuleSet.parse(urls.name());
    for (String argument : arguments) {
      File file = new File(argument);
      if (argument.equals(FilterFile.STANDARD)) {
        inputs.add(flush -> new LineReader(flushing(console.in(), flush), "standard input"));
      } else if (file.exists() && !file.isDirectory() && !Compression.isCompressed(argument)) {
        knownBytes += file.length();
        names.add(argument);
        // This covers pipes, and spares the usual case the second that Hadoop takes to start.
        inputs.add(flush -> new LineReader(flushing(new FileInputStream(file), flush), argument));
      } else {
        InputFiles found = new InputFiles(List.of(argument), new ConfOption().hadoopConf());
        for (FileStatus one : found.files()) {
          knownBytes += one.getLen();
          names.add(Locations.display(one.getPath()));
          inputs.add(flush -> LineSplit.of(one, 0, one.getLen()).open(found.conf()));
        }
      }
    }
  }

  /** Warns if a file is named like a table, since its user may expect a column to be the key. */
  void warnOfTables(Console console) {
    names.stream()
        .filter(name -> Format.of(name) != Format.LINES)
        .findFirst()
        .ifPresent(
            name ->
                console.warn(
                    name
                        + " is named like a table, but whole lines are the keys; for one column, add --column"));
  }

  /** Returns the size of those inputs that are files. */
  long knownBytes() {
    return knownBytes;
  }

  /** Returns the value of a line, or of its normal form. */
  long value(LineReader line, LineKey key) throws IOException {
    if (rules == null) {
      return key.value(line);
    } else if (key == LineKey.INTEGER) {
      throw new IOException("--normalize is for URLs, but the filter's keys are integers");
    }
    byte[] normal = NormalForm.of(line.bytes(), line.start(), line.length(), rules);
    return normal == null ? key.value(line) : KeyHash.of(normal);
  }

  /** Hands on the lines' values in chunks. */
  void forEachChunk(LineKey key, ConsumerRaisingIOE<long[]> action) throws IOException {
    forEachChunk(key, line -> true, action);
  }

  /** Hands on the values of the lines that a choice picks, and returns how many there were. */
  long forEachChunk(LineKey key, Choice choice, ConsumerRaisingIOE<long[]> action)
      throws IOException {
    long[] chunk = new long[CHUNK];
    long[] count = {0};
    forEach(
        line -> {
          if (!choice.picks(line)) {
            return;
          }
          chunk[(int) (count[0]++ % CHUNK)] = value(line, key);
          if (count[0] % CHUNK == 0) {
            action.accept(chunk);
          }
        },
        () -> {});
    action.accept(Arrays.copyOf(chunk, (int) (count[0] % CHUNK)));
    return count[0];
  }

  /** Prints the lines that a choice picks. */
  void print(Choice choice, Console console) throws IOException {
    OutputStream out = new BufferedOutputStream(console.out(), 1 << 17);
    forEach(
        line -> {
          if (choice.picks(line)) {
            out.write(line.bytes(), line.start(), line.length());
            out.write('\n');
          }
        },
        out);
  }

  /** Flushes before each read that could wait, so that a slow stream's output is not held up. */
  void forEach(ConsumerRaisingIOE<LineReader> action, Flushable output) throws IOException {
    for (FunctionRaisingIOE<Flushable, LineReader> input : inputs) {
      try (LineReader reader = input.apply(output)) {
        while (reader.next()) {
          action.accept(reader);
        }
      } catch (UncheckedIOException e) {
        throw e.getCause();
      }
    }
    output.flush();
  }

  private static InputStream flushing(InputStream stream, Flushable output) {
    return new FilterInputStream(stream) {
      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        boolean mayWait = stream.available() == 0;
        try {
          if (mayWait) {
            output.flush();
          }
        } catch (IOException e) {
          // Keeps the reader from blaming its input.
          throw new UncheckedIOException(e);
        }
        return stream.read(bytes, offset, length);
      }

      @Override
      public void close() throws IOException {
        if (!(stream instanceof FileInputStream file) || !file.getFD().equals(FileDescriptor.in)) {
          stream.close();
        }
      }
    };
  }
}
