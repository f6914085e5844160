package io.bloomfold.hadoop.internal.files;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** An output whose files are copied to a stream, in the order of their names. */
public final class PrintedOutput extends Output {
  private final OutputStream out;

  public PrintedOutput(OutputStream out, Configuration conf) throws IOException {
    super(temporary(conf), conf);
    this.out = out;
  }

  /** Executors must reach the draft, so it goes on the default file system. */
  private static Path temporary(Configuration conf) throws IOException {
    boolean local = Locations.isLocal(Locations.parse("/", conf));
    return Locations.parse((local ? System.getProperty("java.io.tmpdir") : "/tmp") + "/-", conf);
  }

  @Override
  public String name() {
    return "-";
  }

  @Override
  public void publish() throws IOException {
    // A draft that a shutdown has discarded fails here, and so cannot pass for an empty one.
    FileStatus[] parts = system.listStatus(draft(), file -> !InputFiles.isHidden(file));
    Arrays.sort(parts);
    for (FileStatus part : parts) {
      try (InputStream in = system.open(part.getPath())) {
        in.transferTo(out);
      }
    }
    out.flush();
  }
}
