package io.bloomfold.hadoop.internal.state;

import io.bloomfold.BloomFilter;
import io.bloomfold.FilterFormatException;
import io.bloomfold.hadoop.internal.files.Disk;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.state.State.ShardFile;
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

/**
 * Reads and writes a state's shard files, which never change.
 *
 * @param directory where new files go, within the state
 * @param attempt is in their names, so that two attempts of a task never write one file
 */
public record ShardFiles(Path root, String directory, long attempt, Configuration conf) {
  private static final int BUFFER_BYTES = 1 << 16;

  /** Says what is wrong with a shard file, and what may help. */
  static IOException damaged(Path root, ShardFile shardFile, String fault) {
    String remedy =
        shardFile.file().endsWith(".bloom")
            ? "in exact mode, \"bloomfold state rebuild\" makes a new filter from the keys"
            : "restore it from a backup, or forget its run";
    return new IOException(
        "the state is damaged: %s %s; %s"
            .formatted(Locations.display(new Path(root, shardFile.file())), fault, remedy));
  }

  public BloomFilter readFilter(ShardFile shardFile) throws IOException {
    try (CheckedInputStream in =
        new CheckedInputStream(
            new BufferedInputStream(open(shardFile), BUFFER_BYTES), new CRC32C())) {
      BloomFilter filter = BloomFilter.readFrom(in);
      if ((int) in.getChecksum().getValue() != shardFile.checksum()) {
        throw damaged(root, shardFile, "is not the filter that the manifest names");
      }
      return filter;
    } catch (FilterFormatException e) {
      throw damaged(root, shardFile, "cannot be read (" + e.getMessage() + ")");
    }
  }

  public ShardFile writeFilter(int shard, BloomFilter filter) throws IOException {
    String file = newFile(shard, ".bloom");
    CRC32C crc = new CRC32C();
    try (DataOutputStream out = new DataOutputStream(new CheckedOutputStream(create(file), crc))) {
      filter.writeTo(out);
      return new ShardFile(file, out.size(), (int) crc.getValue());
    }
  }

  String newFile(int shard, String extension) {
    return directory + "/" + shard + "-" + attempt + extension;
  }

  OutputStream create(String file) throws IOException {
    return new BufferedOutputStream(Disk.create(new Path(root, file), conf), BUFFER_BYTES);
  }

  FSDataInputStream open(ShardFile shardFile) throws IOException {
    return Locations.fileSystem(root, conf).open(new Path(root, shardFile.file()));
  }
}
