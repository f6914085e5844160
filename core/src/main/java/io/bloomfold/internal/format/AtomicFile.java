package io.bloomfold.internal.format;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.UUID;

/** Replaces a file so that a reader, even after a crash, finds the old content or the new. */
public final class AtomicFile {
  /** Writes the new content. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  private AtomicFile() {}

  /** Refuses to have a command replace a file that does not start as a filter does. */
  public static void requireFilter(InputStream old, String name) throws IOException {
    if (!Header.couldStart(old.readNBytes(Long.BYTES))) {
      throw new IOException(name + " exists and is not a Bloomfold filter, so it was left alone");
    }
  }

  public static void requireDirectoryOf(Path path) throws NoSuchFileException {
    if (!Files.isDirectory(path.toAbsolutePath().resolveSibling(""))) {
      throw new NoSuchFileException(path.toString(), null, "its directory does not exist");
    }
  }

  /** Replaces a file, or what a link points to, and keeps its permissions. */
  public static void write(Path path, Content content) throws IOException {
    boolean exists = Files.exists(path);
    if (exists && !Files.isRegularFile(path)) {
      throw new FileSystemException(path.toString(), null, "not a regular file");
    }
    Path target = exists ? path.toRealPath() : path.toAbsolutePath();
    requireDirectoryOf(path);
    Path draft = target.resolveSibling(".bloomfold-" + UUID.randomUUID());
    try {
      try (FileChannel channel = FileChannel.open(draft, CREATE_NEW, WRITE)) {
        PosixFileAttributeView old =
            Files.getFileAttributeView(target, PosixFileAttributeView.class);
        if (exists && old != null) {
          Files.setPosixFilePermissions(draft, old.readAttributes().permissions());
        }
        content.writeTo(new NamedOutput(Channels.newOutputStream(channel), path.toString()));
        channel.force(true);
      }
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    } catch (AccessDeniedException e) {
      // The draft's name would mean nothing to a user.
      throw (IOException) new AccessDeniedException(path.toString()).initCause(e);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
