package io.bloomfold.hadoop.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Creates a small file whole, and only if its name is free. An object store does that by a
 * conditional create, HDFS by a rename, and a local disk by a hard link.
 */
public final class ExclusiveFile {
  /** Both a capability and an option, from Hadoop 3.4.2 on. */
  private static final String CONDITIONAL = "fs.option.create.conditional.overwrite";

  private ExclusiveFile() {}

  /**
   * Returns whether the file was created. Of two callers at once only one succeeds, except where
   * {@link #whyNotExclusive} gives a reason.
   *
   * @param bytes differ from any other caller's
   * @param draft a free name beside the file
   */
  public static boolean create(Path file, byte[] bytes, Path draft, Configuration conf)
      throws IOException {
    FileSystem system = Locations.fileSystem(file, conf);
    if (system.hasPathCapability(file, CONDITIONAL)) {
      return createConditionally(system, file, bytes);
    }
    try {
      try (OutputStream out = Disk.create(draft, conf)) {
        out.write(bytes);
      }
      return Locations.isLocal(file) ? link(draft, file) : rename(system, draft, file, bytes);
    } finally {
      system.delete(draft, false);
    }
  }

  /** Says why, by what it declares, a file system could let two callers create one file. */
  public static Optional<String> whyNotExclusive(FileSystem system, Path directory)
      throws IOException {
    return Disk.renamesAtomically(directory) || system.hasPathCapability(directory, CONDITIONAL)
        ? Optional.empty()
        : Optional.of(
            "its file system has no conditional create, which s3a has from Hadoop 3.4.2 on");
  }

  /** Does the same, and also tries out a server that its client takes to honour the condition. */
  public static Optional<String> test(FileSystem system, Path directory) throws IOException {
    if (!system.hasPathCapability(directory, CONDITIONAL)) {
      return whyNotExclusive(system, directory);
    }
    Path probe = new Path(directory, ".conditional-create");
    for (int attempt = 0; attempt < 2; attempt++) {
      if (!createConditionally(system, probe, UUID.randomUUID().toString().getBytes(UTF_8))) {
        return Optional.empty();
      }
    }
    return Optional.of("its server ignores the condition If-None-Match");
  }

  /** Returns whether a file exists and has these bytes. */
  public static boolean holds(FileSystem system, Path file, byte[] bytes) throws IOException {
    return Disk.readText(system, file).equals(new String(bytes, UTF_8));
  }

  private static boolean createConditionally(FileSystem system, Path file, byte[] bytes)
      throws IOException {
    FSDataOutputStreamBuilder<?, ?> builder = system.createFile(file);
    builder.overwrite(false).must(CONDITIONAL, "true");
    try (OutputStream out = builder.build()) {
      out.write(bytes);
    } catch (IOException e) {
      // A client that lost the answer tries again, and is then refused because of its own file.
      if (!system.exists(file)) {
        throw e;
      }
      return holds(system, file, bytes);
    }
    return true;
  }

  private static boolean rename(FileSystem system, Path draft, Path file, byte[] bytes)
      throws IOException {
    try {
      // An object store lets a second rename overwrite the first, which reading back may reveal.
      return !system.exists(file)
          && system.rename(draft, file)
          && (Disk.renamesAtomically(file) || holds(system, file, bytes));
    } catch (org.apache.hadoop.fs.FileAlreadyExistsException taken) {
      return false;
    }
  }

  private static boolean link(Path draft, Path file) throws IOException {
    Disk.force(Locations.toLocal(draft));
    try {
      Files.createLink(Locations.toLocal(file), Locations.toLocal(draft));
    } catch (FileAlreadyExistsException taken) {
      return false;
    } catch (FileSystemException e) {
      throw new IOException(
          "cannot commit %s, which needs a hard link: %s"
              .formatted(Locations.display(file), e.getReason()),
          e);
    }
    Disk.force(Locations.toLocal(file.getParent()));
    return true;
  }
}
