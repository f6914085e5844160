package io.bloomfold.hadoop.internal.state.keys;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JacksonException;
import io.bloomfold.FilterFormatException;
import io.bloomfold.hadoop.internal.files.Disk;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.internal.format.Records;
import java.io.BufferedOutputStream;
import java.io.CharConversionException;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.BufferUnderflowException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.zip.ZipException;
import net.jpountz.lz4.LZ4Exception;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.CallableRaisingIOE;

/** Reads and writes the immutable files in a state's directory, and counts the traffic. */
public record StateFiles(
    Path root, Configuration conf, FileSystem system, AtomicReference<Traffic> counted) {
  public StateFiles(Path root, Configuration conf) throws IOException {
    this(root, conf, Locations.fileSystem(root, conf), new AtomicReference<>(Traffic.NONE));
  }

  public Traffic traffic() {
    return requireNonNull(counted.get());
  }

  public void count(Traffic more) {
    counted.accumulateAndGet(more, Traffic::plus);
  }

  /** Says what is wrong with a file, and what may help. */
  public IOException damaged(StoredFile file, String fault) {
    return new IOException(
        "the state is damaged: %s %s; restore it from a backup, or see the manual's page on the state"
            .formatted(Locations.display(path(file.name())), fault));
  }

  /** Reports bytes that pass their checksum, and still cannot be decoded, as damage. */
  public <T> T decode(StoredFile file, CallableRaisingIOE<T> decoding) throws IOException {
    try {
      return decoding.apply();
    } catch (IndexOutOfBoundsException
        | IllegalArgumentException
        | ArithmeticException
        | BufferUnderflowException
        | LZ4Exception
        | FilterFormatException
        | JacksonException
        | CharConversionException
        | ZipException
        | EOFException e) {
      throw (IOException) damaged(file, "cannot be decoded").initCause(e);
    }
  }

  /** Writes a small file. The tail follows the body, and has the checksum. */
  public StoredFile write(String name, byte[] body, byte[] tail) throws IOException {
    try (OutputStream out = create(name)) {
      out.write(body);
      out.write(tail);
    }
    return written(name, body.length, tail);
  }

  OutputStream create(String name) throws IOException {
    return new BufferedOutputStream(Disk.create(path(name), conf), 1 << 18);
  }

  /** Makes a file that has been closed durable, and describes it. */
  StoredFile written(String name, long bodyBytes, byte[] tail) throws IOException {
    Disk.sync(path(name));
    count(new Traffic(1, 0, bodyBytes + tail.length));
    return new StoredFile(
        name, bodyBytes + tail.length, tail.length, Records.checksum(tail, tail.length));
  }

  /** Checks that files are there and have their size. Their content is verified as it is read. */
  public void requirePresent(List<StoredFile> files) throws IOException {
    Map<Path, Long> sizes = new HashMap<>();
    Set<Path> listed = new HashSet<>();
    for (StoredFile file : files) {
      Path directory = path(file.name()).getParent();
      if (listed.add(directory) && system.exists(directory)) {
        for (FileStatus found : system.listStatus(directory)) {
          sizes.put(new Path(directory, found.getPath().getName()), found.getLen());
        }
      }
      Long size = sizes.get(path(file.name()));
      if (size == null || size != file.bytes()) {
        throw damaged(
            file, size == null ? "is missing" : "has " + size + " bytes, not " + file.bytes());
      }
    }
  }

  Path path(String name) {
    return new Path(root, name);
  }
}
