package io.bloomfold.hadoop.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.CallableRaisingIOE;
import org.jspecify.annotations.Nullable;

/**
 * A small file that appears whole, and with the text of only one of its writers. A draft is put in
 * its place: by a hard link on a local disk, and by a rename elsewhere. Where a rename may
 * overwrite, the writers first reach a {@link Consensus} on the text.
 *
 * <p>Drafts are named {@code .NAME-*}. Delete them only once the file exists, and before the file.
 * A name that has become free again is then never taken: a writer asks {@link Absence} after it has
 * written its draft, so it either hears of the file, or loses its draft before the name is free.
 */
public final class ExclusiveFile {
  private final Path file;
  private final Configuration conf;
  private final Absence absence;
  private final FileSystem system;
  private final Path prefix;
  private final Consensus consensus;

  /** Tells a file that is yet to be created from one that exists, or has been deleted. */
  public interface Absence {
    boolean neverExisted() throws IOException;
  }

  public ExclusiveFile(Path file, Configuration conf, Absence absence) throws IOException {
    this.file = file;
    this.conf = conf;
    this.absence = absence;
    this.system = Locations.fileSystem(file, conf);
    this.prefix = new Path(file.getParent(), "." + file.getName() + "-");
    this.consensus = new Consensus(new Announcements(system, prefix));
  }

  /**
   * Returns whether the file got this text. That may be denied once the file is deleted again, and
   * may still happen after an exception, through {@link #finish}.
   *
   * @param text differs from any other writer's
   */
  public boolean create(String text) throws IOException {
    boolean placed =
        unlessBeaten(() -> Disk.renamesExclusively(file) ? placeOwn(text) : placeDecided(text));
    Disk.syncDirectory(file.getParent());
    // Another writer may have placed this text, or only the answer to a rename was lost.
    return placed || Disk.readText(system, file).equals(text);
  }

  /**
   * Creates the file for a writer that has proposed a text, and may have been killed since.
   *
   * @param names those in the file's directory
   * @return whether they showed such a writer
   */
  public boolean finish(List<String> names) throws IOException {
    boolean proposed = names.stream().anyMatch(consensus::isProposal);
    if (proposed) {
      unlessBeaten(() -> placeDecided(null));
    }
    return proposed;
  }

  /** A writer that came first has taken the name, and may have deleted this one's draft. */
  private boolean unlessBeaten(CallableRaisingIOE<Boolean> placing) throws IOException {
    try {
      return placing.apply();
    } catch (IOException e) {
      if (absence.neverExisted()) {
        throw e;
      }
      return false;
    }
  }

  private boolean placeDecided(@Nullable String text) throws IOException {
    Consensus.Proposal decided = consensus.decide(text).orElse(null);
    return decided != null && place(decided.file()) && decided.text().equals(text);
  }

  private boolean placeOwn(String text) throws IOException {
    Path draft = prefix.suffix(UUID.randomUUID().toString());
    try {
      try (OutputStream out = Disk.create(draft, conf)) {
        out.write(text.getBytes(UTF_8));
      }
      return place(draft);
    } finally {
      system.delete(draft, false);
    }
  }

  private boolean place(Path draft) throws IOException {
    if (!absence.neverExisted()) {
      return false;
    } else if (Locations.isLocal(file)) {
      link(draft);
    } else if (!system.rename(draft, file)) {
      throw new IOException("cannot rename " + draft + " to " + file);
    }
    return true;
  }

  private void link(Path draft) throws IOException {
    Disk.force(Locations.toLocal(draft));
    try {
      Files.createLink(Locations.toLocal(file), Locations.toLocal(draft));
    } catch (FileSystemException e) {
      throw new IOException(
          "cannot commit %s, which needs a hard link: %s"
              .formatted(Locations.display(file), e.getReason()),
          e);
    }
  }
}
