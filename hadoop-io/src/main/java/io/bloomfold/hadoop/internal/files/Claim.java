package io.bloomfold.hadoop.internal.files;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The right to replace a remote file or directory, which one writer has at a time. A writer takes
 * it for its last step only, by announcing a claim and seeing no other.
 *
 * <p>A {@link Consensus} would not do here: the target keeps its name, so a writer that wakes up
 * would put an old version over a newer one. For the same reason a claim never expires. A killed
 * writer cannot be told from one that has stalled, and whose next request would delete or overwrite
 * its successor's files.
 */
public final class Claim implements AutoCloseable {
  private static final String SUFFIX = ".claim";
  private static final int ATTEMPTS = 8;

  private final FileSystem system;
  private final Path target;
  private final Announcements claims;
  private final Path claim;
  private boolean announced;
  private boolean taken;

  /** Names the claim of the writer with an id. */
  public Claim(FileSystem system, Path target, String id) {
    this.system = system;
    this.target = target;
    // The name itself may be as long as a name can be.
    String prefix = ".bloomfold-%08x-".formatted(target.getName().hashCode());
    this.claims =
        new Announcements(system, new Path(target.isRoot() ? target : target.getParent(), prefix));
    this.claim = claims.prefix().suffix(id + SUFFIX);
  }

  /** Takes the claim, or fails if another writer keeps its own for a few seconds. */
  void take() throws IOException {
    for (int attempt = 1; ; attempt++) {
      announced = true;
      Path rival = rivalAmong(claims.announce(claim, ""));
      if (rival == null) {
        taken = true;
        return;
      }
      delete();
      if (attempt == ATTEMPTS) {
        throw refusal(rival);
      }
      Announcements.backOff(attempt);
    }
  }

  /** Fails if another writer has a claim, and announces none. */
  void requireNoRival() throws IOException {
    Path rival = system.exists(claim.getParent()) ? rivalAmong(claims.list()) : null;
    if (rival != null) {
      throw refusal(rival);
    }
  }

  /** Fails if someone has taken this writer for killed, and deleted its claim. */
  void requireKept(@Nullable IOException cause) throws IOException {
    if (taken && !system.exists(claim)) {
      throw new IOException(
          "another command took over %s, since this one's claim was deleted; check that it has the update of each"
              .formatted(target),
          cause);
    }
  }

  /** Deletes the claim, which may be that of another process whose work is done. */
  public void delete() throws IOException {
    Disk.delete(system, claim);
    announced = false;
  }

  /** A failure here must not pass for a failure to replace the target. */
  @Override
  public void close() {
    try {
      if (announced) {
        delete();
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(Claim.class).warn("cannot delete {}", claim, e);
    }
  }

  private @Nullable Path rivalAmong(List<FileStatus> seen) {
    return seen.stream()
        .map(FileStatus::getPath)
        .filter(file -> file.getName().endsWith(SUFFIX) && !file.getName().equals(claim.getName()))
        .findFirst()
        .orElse(null);
  }

  private IOException refusal(Path rival) {
    return new IOException(
        "another command is replacing %s, so this one was dropped; run it again. If that command was killed, first delete %s"
            .formatted(target, rival));
  }
}
