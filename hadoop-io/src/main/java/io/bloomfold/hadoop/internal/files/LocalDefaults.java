package io.bloomfold.hadoop.internal.files;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Hadoop's default settings, with a local disk that is reached without them. Parsing them, finding
 * the user and loading each kind of file system would take most of a second.
 */
public final class LocalDefaults extends Configuration {
  /** Hadoop starts a process to give each new file the permissions that it has anyway. */
  final FileSystem disk =
      new RawLocalFileSystem() {
        @Override
        public void setPermission(Path path, FsPermission permission) {}
      };

  public LocalDefaults() {
    try {
      disk.initialize(disk.getUri(), new Configuration(false));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
