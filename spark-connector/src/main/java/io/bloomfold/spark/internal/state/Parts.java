package io.bloomfold.spark.internal.state;

import io.bloomfold.BloomFilter;
import io.bloomfold.FilterFormatException;
import io.bloomfold.hadoop.internal.files.Disk;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.spark.internal.state.State.Part;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;

/**
 * Reads and writes a state's immutable files, on executors.
 *
 * @param directory where new parts go, within the state
 */
public record Parts(Path root, String directory, Configuration conf) {
  private static final int BUFFER_BYTES = 1 << 16;

  static int checksum(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }

  /** Says what is wrong with a part, and what may help. */
  static IOException damaged(Path root, Part part, String fault) {
    String remedy =
        part.file().endsWith(".bloom")
            ? "in exact mode, \"bloomfold state rebuild\" makes a new filter from the keys"
            : "restore it from a backup, or forget its run";
    return new IOException(
        "the state is damaged: %s %s; %s"
            .formatted(Locations.display(new Path(root, part.file())), fault, remedy));
  }

  public BloomFilter readFilter(Part part) throws IOException {
    try (CheckedInputStream in =
        new CheckedInputStream(new BufferedInputStream(open(part), BUFFER_BYTES), new CRC32C())) {
      BloomFilter filter = BloomFilter.readFrom(in);
      if ((int) in.getChecksum().getValue() != part.checksum()) {
        throw damaged(root, part, "is not the filter that the manifest names");
      }
      return filter;
    } catch (FilterFormatException e) {
      throw damaged(root, part, "cannot be read (" + e.getMessage() + ")");
    }
  }

  public Part writeFilter(int shard, BloomFilter filter) throws IOException {
    String file = newFile(shard, ".bloom");
    CRC32C crc = new CRC32C();
    try (DataOutputStream out = new DataOutputStream(new CheckedOutputStream(create(file), crc))) {
      filter.writeTo(out);
      return new Part(file, out.size(), (int) crc.getValue());
    }
  }

  /** Each attempt of a task has names of its own. The manifest lists those of one attempt. */
  String newFile(int shard, String extension) {
    return directory + "/" + shard + "-" + TaskContext.get().taskAttemptId() + extension;
  }

  OutputStream create(String file) throws IOException {
    return new BufferedOutputStream(Disk.create(new Path(root, file), conf), BUFFER_BYTES);
  }

  FSDataInputStream open(Part part) throws IOException {
    return Locations.fileSystem(root, conf).open(new Path(root, part.file()));
  }
}
