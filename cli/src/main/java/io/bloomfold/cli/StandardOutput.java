package io.bloomfold.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Standard output, unbuffered. Unlike {@code System.out} it reports a failed write. */
final class StandardOutput extends OutputStream {
  private final FileOutputStream out = new FileOutputStream(FileDescriptor.out);

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    try {
      out.write(bytes, offset, length);
    } catch (IOException e) {
      throw isPipe()
          ? new ClosedOutput(e)
          : new IOException("cannot write to standard output: " + e.getMessage(), e);
    }
  }

  /** Java gives no error number and translates the message, but only a pipe has no position. */
  private boolean isPipe() {
    try {
      return out.getChannel().position() < 0;
    } catch (IOException noPosition) {
      return true;
    }
  }
}
