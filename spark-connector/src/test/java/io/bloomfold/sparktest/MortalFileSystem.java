package io.bloomfold.sparktest;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.List;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.spark.TaskContext;

/**
 * The local disk under the scheme {@code mortal}, which tells a listener before each change that
 * the driver makes. Once that throws, the driver's every call fails, as if its process were gone.
 */
public final class MortalFileSystem extends RawLocalFileSystem {
  private static volatile Runnable beforeChange = () -> {};
  private static volatile boolean dead;
  private static volatile boolean tearNextRename;

  /** Makes the next rename of a draft copy its marker and one part, and then fail. */
  static void tearNextRename() {
    tearNextRename = true;
  }

  static void revive(Runnable listener) {
    beforeChange = listener;
    dead = false;
  }

  private static void change() throws IOException {
    if (TaskContext.get() == null) {
      try {
        if (!dead) {
          beforeChange.run();
        }
      } catch (IllegalStateException death) {
        dead = true;
      }
      if (dead) {
        throw new IOException("the process is dead");
      }
    }
  }

  @Override
  public URI getUri() {
    return URI.create("mortal:///");
  }

  @Override
  public String getScheme() {
    return "mortal";
  }

  @Override
  protected OutputStream createOutputStreamWithMode(
      Path file, boolean append, FsPermission permission) throws IOException {
    change();
    return new FileOutputStream(pathToFile(file), append);
  }

  @Override
  public void setPermission(Path file, FsPermission permission) {}

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    change();
    if (tearNextRename && from.getName().equals("draft")) {
      tearNextRename = false;
      for (String name : List.of("_bloomfold-run", "part-0")) {
        Path copy = new Path(to, name);
        FileUtil.copy(this, new Path(from, name), this, copy, false, getConf());
      }
      throw new IOException("the rename failed halfway");
    }
    return pathToFile(from).renameTo(pathToFile(to));
  }

  @Override
  public boolean delete(Path file, boolean recursive) throws IOException {
    if (exists(file)) {
      change();
    }
    return super.delete(file, recursive);
  }
}
