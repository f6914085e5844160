package io.bloomfold.cli;

import io.bloomfold.cli.internal.local.Machine;
import io.bloomfold.internal.format.NamedOutput;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Temporary copies of standard input and of pipes, which can be read only once. */
final class PipeCopies implements Closeable {
  private final Deque<File> made = new ArrayDeque<>();

  static boolean isPipe(String input) {
    File file = new File(input);
    return input.equals(FilterFile.STANDARD)
        || (file.exists() && !file.isFile() && !file.isDirectory());
  }

  /**
   * Returns the inputs with a copy in the place of each pipe. A copy keeps its name, and so its
   * extension.
   */
  List<String> of(List<String> inputs, Console console) throws IOException {
    List<String> files = new ArrayList<>();
    for (String input : inputs) {
      if (input.equals(FilterFile.STANDARD)) {
        files.add(copy(console.in(), "standard input"));
      } else if (isPipe(input)) {
        try (InputStream in = new FileInputStream(input)) {
          files.add(copy(in, new File(input).getName()));
        }
      } else {
        files.add(input);
      }
    }
    return files;
  }

  @Override
  public void close() throws IOException {
    for (File file : made) {
      Files.deleteIfExists(file.toPath());
    }
  }

  private String copy(InputStream in, String name) throws IOException {
    File folder = Files.createTempDirectory(Machine.ofThisJvm().temporary(), "bloomfold-").toFile();
    File copy = keep(new File(keep(folder), name));
    try (OutputStream out =
        new BufferedOutputStream(
            new NamedOutput(new FileOutputStream(copy), copy.toString()), 1 << 18)) {
      in.transferTo(out);
    }
    return "file://" + copy.getAbsolutePath();
  }

  /** A read of a pipe cannot be interrupted, so after a signal the JVM deletes the file. */
  private File keep(File file) {
    file.deleteOnExit();
    made.push(file);
    return file;
  }
}
