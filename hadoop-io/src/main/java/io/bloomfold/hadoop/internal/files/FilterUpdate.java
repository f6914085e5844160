package io.bloomfold.hadoop.internal.files;

import io.bloomfold.Filter;
import java.io.IOException;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.CallableRaisingIOE;
import org.apache.hadoop.util.functional.InvocationRaisingIOE;

/**
 * Replaces a remote filter only if no other command has done so since this one began. A local one
 * is simply replaced.
 */
public final class FilterUpdate {
  private FilterUpdate() {}

  /** Makes a filter, perhaps from the one in a file, and stores it there. */
  public static Filter apply(Path file, Configuration conf, CallableRaisingIOE<Filter> maker)
      throws IOException {

    WholeFile.FileVersion before = WholeFile.version(file, conf);
    WholeFile.requireFilterOrNone(file, conf);
    Filter filter = maker.apply();
    try (Claim claim =
        new Claim(Locations.fileSystem(file, conf), file, UUID.randomUUID().toString())) {
      InvocationRaisingIOE unchanged =
          () -> {
            claim.take();
            if (!before.equals(WholeFile.version(file, conf))) {
              throw new IOException(
                  "another command replaced %s meanwhile, so this one was dropped; run it again"
                      .formatted(file));
            }
          };
      try {
        WholeFile.replace(file, conf, filter::writeTo, before, unchanged);
      } catch (IOException e) {
        claim.requireKept(e);
        throw e;
      }
      claim.requireKept(null);
    }
    return filter;
  }
}
