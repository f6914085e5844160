package io.bloomfold.internal.format;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Names its file when a write fails. The JDK says only "No space left on device". */
public final class NamedOutput extends FilterOutputStream {
  private final String name;

  public NamedOutput(OutputStream out, String name) {
    super(out);
    this.name = name;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    try {
      out.write(bytes, offset, length);
    } catch (IOException e) {
      throw new IOException("cannot write " + name + ": " + e.getMessage(), e);
    }
  }
}
