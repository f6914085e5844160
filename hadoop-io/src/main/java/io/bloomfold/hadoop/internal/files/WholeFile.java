package io.bloomfold.hadoop.internal.files;

import io.bloomfold.Filter;
import io.bloomfold.FilterFormatException;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.format.AtomicFile;
import java.io.BufferedInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.util.functional.InvocationRaisingIOE;
import org.jspecify.annotations.Nullable;

/** Files of filters, which a reader sees whole or not at all. */
public final class WholeFile {
  private static final int BUFFER_BYTES = 1 << 16;

  /** Each is both a capability and an option, from Hadoop 3.4.2 on. */
  private static final String IF_ABSENT = "fs.option.create.conditional.overwrite";

  private static final String IF_MATCH = IF_ABSENT + ".etag";

  /** Tells a file from its successor. S3's times are whole seconds, so there the tag does. */
  record FileVersion(long length, long time, @Nullable String tag) {
    static final FileVersion ABSENT = new FileVersion(-1, 0, null);
  }

  private WholeFile() {}

  /** Reads a filter, and starts again whenever a failure coincides with its being replaced. */
  public static Filter load(Path file, Configuration conf) throws IOException {
    while (true) {
      FileVersion version = version(file, conf);
      try {
        return read(file, conf);
      } catch (IOException e) {
        // A rename that copies may have left the new file cut short.
        if (hasBackup(file, Locations.fileSystem(file, conf))) {
          try {
            return read(backup(file), conf);
          } catch (IOException alsoFailed) {
            e.addSuppressed(alsoFailed);
          }
        }
        if (version.equals(version(file, conf))) {
          throw e;
        }
      }
    }
  }

  private static Filter read(Path file, Configuration conf) throws IOException {
    try (InputStream in = open(file, conf)) {
      return Access.get().readWhole(in, Locations.display(file));
    }
  }

  /** Returns the version of a file, or else of its backup. */
  static FileVersion version(Path file, Configuration conf) throws IOException {
    FileSystem system = Locations.fileSystem(file, conf);
    FileVersion own = versionOf(file, system);
    return own.equals(FileVersion.ABSENT) && hasBackup(file, system)
        ? versionOf(backup(file), system)
        : own;
  }

  private static FileVersion versionOf(Path file, FileSystem system) throws IOException {
    try {
      FileStatus status = system.getFileStatus(file);
      String tag = status instanceof EtagSource tagged ? tagged.getEtag() : null;
      return new FileVersion(status.getLen(), status.getModificationTime(), tag);
    } catch (FileNotFoundException missing) {
      return FileVersion.ABSENT;
    }
  }

  /** Opens a file, or the backup that an unfinished replacement left, with errors that name it. */
  public static InputStream open(Path file, Configuration conf) throws IOException {
    FileSystem system = Locations.fileSystem(file, conf);
    if (!system.exists(file)) {
      if (hasBackup(file, system)) {
        return new BufferedInputStream(system.open(backup(file)), BUFFER_BYTES);
      }
      throw new FileNotFoundException(Locations.display(file) + ": no such file or directory");
    }
    requireNoDirectory(file, system);
    return new BufferedInputStream(system.open(file), BUFFER_BYTES);
  }

  /** Keeps a slip in a command's arguments from replacing someone's data with a filter. */
  public static void requireFilterOrNone(Path file, Configuration conf) throws IOException {
    if (Locations.fileSystem(file, conf).exists(file)) {
      try (InputStream in = open(file, conf)) {
        AtomicFile.requireFilter(in, Locations.display(file));
      }
    }
  }

  /** Writes or replaces a file, and creates its directory if need be. */
  public static void replace(Path file, Configuration conf, AtomicFile.Content content)
      throws IOException {
    replace(file, conf, content, null, () -> {});
  }

  /**
   * Does the same under a guard, unless the file is local.
   *
   * @param expected what a store that can check it must still have at the very end
   * @param guard runs once the new bytes are written, and may still keep them from replacing the
   *     old
   */
  static void replace(
      Path file,
      Configuration conf,
      AtomicFile.Content content,
      @Nullable FileVersion expected,
      InvocationRaisingIOE guard)
      throws IOException {
    FileSystem system = Locations.fileSystem(file, conf);
    Path target = system.makeQualified(file);
    requireNoDirectory(target, system);
    if (Locations.isLocal(target)) {
      system.mkdirs(target.getParent());
      // A checksum file that another Hadoop program left would fail that program's next read.
      system.delete(FileSystem.getLocal(conf).getChecksumFile(target), false);
      AtomicFile.write(Locations.toLocal(target), content);
    } else if (system.hasPathCapability(target, CommonPathCapabilities.ABORTABLE_STREAM)) {
      // An object store shows a file when it is closed, and has no atomic rename.
      write(
          create(system, target, expected),
          out -> {
            content.writeTo(out);
            guard.apply();
          });
    } else {
      Path draft = new Path(target.getParent(), StagingDirectory.PREFIX + UUID.randomUUID());
      try {
        write(system.create(draft), content);
        guard.apply();
        if (system.exists(target)) {
          system.setPermission(draft, system.getFileStatus(target).getPermission());
        }
        if (Disk.renamesAtomically(target)) {
          // This is the only public call that replaces a file atomically on HDFS.
          FileContext.getFileContext(target.toUri(), conf)
              .rename(draft, target, Options.Rename.OVERWRITE);
        } else {
          replaceWithBackup(draft, target, system);
        }
      } finally {
        system.delete(draft, false);
      }
    }
  }

  private static FSDataOutputStream create(
      FileSystem system, Path file, @Nullable FileVersion expected) throws IOException {
    FSDataOutputStreamBuilder<?, ?> builder = system.createFile(file).recursive();
    if (expected != null && system.hasPathCapability(file, IF_MATCH)) {
      if (expected.tag != null) {
        builder.must(IF_MATCH, expected.tag);
      } else if (expected.equals(FileVersion.ABSENT)) {
        builder.must(IF_ABSENT, "true");
      }
    }
    return builder.build();
  }

  private static void write(FSDataOutputStream out, AtomicFile.Content content) throws IOException {
    try {
      content.writeTo(out);
    } catch (IOException | RuntimeException e) {
      if (out.hasCapability(StreamCapabilities.ABORTABLE_STREAM)) {
        out.abort();
      }
      IOUtils.closeStream(out);
      throw e;
    }
    out.close();
  }

  /** Hadoop's generic overwriting rename deletes first, and loses both files if it then fails. */
  private static void replaceWithBackup(Path draft, Path target, FileSystem system)
      throws IOException {
    Path backup = backup(target);
    if (system.exists(target) && system.exists(backup)) {
      try {
        read(target, system.getConf());
      } catch (FilterFormatException cutShort) {
        // An earlier replacement stopped in its copy, so the backup is the only whole filter.
        Disk.delete(system, target);
      }
    }
    if (system.exists(target)) {
      Disk.delete(system, backup);
      Disk.rename(system, target, backup);
    }
    try {
      Disk.rename(system, draft, target);
    } catch (IOException e) {
      if (system.exists(backup)) {
        Disk.delete(system, target);
        Disk.rename(system, backup, target);
      }
      throw e;
    }
    Disk.delete(system, backup);
  }

  private static boolean hasBackup(Path file, FileSystem system) throws IOException {
    return !file.isRoot()
        && !Disk.renamesAtomically(system.makeQualified(file))
        && system.exists(backup(file));
  }

  private static Path backup(Path file) {
    return new Path(file.getParent(), new Path(null, null, ".bloomfold-old-" + file.getName()));
  }

  private static void requireNoDirectory(Path file, FileSystem system) throws IOException {
    if (system.exists(file) && system.getFileStatus(file).isDirectory()) {
      throw new IOException(Locations.display(file) + " is a directory, not a file");
    }
  }
}
