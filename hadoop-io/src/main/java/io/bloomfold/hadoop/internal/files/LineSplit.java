package io.bloomfold.hadoop.internal.files;

import io.bloomfold.internal.lines.LineReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * The lines that start in a range of a file. A compressed file, known by its extension, is one
 * split.
 *
 * @param size the file's size when it was listed
 * @param modified the file's time when it was listed
 */
public record LineSplit(URI file, long from, long to, long size, long modified)
    implements Serializable {
  private static final long SMALLEST_TASK = 4 << 20;
  private static final long LARGEST_TASK = 128 << 20;

  /** Opening a file takes about as long as reading this many bytes. */
  private static final long OPEN_COST = 64 << 10;

  /**
   * Cuts large files and groups small ones, so that each group gives a task about the same work.
   */
  public static List<List<LineSplit>> plan(InputFiles input, int cores, boolean cut) {
    long total = input.files().stream().mapToLong(file -> file.getLen() + OPEN_COST).sum();
    long target = Math.max(SMALLEST_TASK, Math.min(LARGEST_TASK, total / cores + 1));

    List<List<LineSplit>> tasks = new ArrayList<>();
    long room = 0;
    for (FileStatus file : input.files()) {
      long size = file.getLen();
      long step = cut && !Compression.isCompressed(file.getPath().getName()) ? target : size;
      for (long from = 0; from < size; from += step) {
        long to = Math.min(size, from + step);
        if (to - from > room) {
          tasks.add(new ArrayList<>());
          room = target;
        }
        room -= to - from + OPEN_COST;
        tasks.get(tasks.size() - 1).add(of(file, from, to));
      }
    }
    return tasks;
  }

  public static LineSplit of(FileStatus file, long from, long to) {
    return new LineSplit(
        file.getPath().toUri(), from, to, file.getLen(), file.getModificationTime());
  }

  public String name() {
    return Locations.display(new Path(file));
  }

  public LineReader open(Configuration conf) throws IOException {
    return Compression.isCompressed(name())
        ? new LineReader(openWhole(conf), name())
        : new LineReader(openAt(LineReader.seekPosition(from), conf), name(), from, to);
  }

  /** Returns the bytes of the whole file, unpacked. */
  public InputStream openWhole(Configuration conf) throws IOException {
    return openAt(0, conf);
  }

  private InputStream openAt(long position, Configuration conf) throws IOException {
    Path path = new Path(file);
    FSDataInputStream in = Locations.fileSystem(path, conf).open(path);
    try {
      in.seek(position);
      // A job's empty part file has no header of any compression.
      return size == 0 ? in : Compression.unpack(in, path.getName());
    } catch (IOException | RuntimeException e) {
      in.close();
      throw new IOException("cannot read " + name() + ": " + e.getMessage(), e);
    }
  }

  /** Checks, after a read, that it saw what every other read of this split sees. */
  public void requireUnchanged(Configuration conf) throws IOException {
    Path path = new Path(file);
    FileStatus now = Locations.fileSystem(path, conf).getFileStatus(path);
    if (now.getLen() != size || now.getModificationTime() != modified) {
      throw new IOException(name() + " changed during the run; run again when it is complete");
    }
  }
}
