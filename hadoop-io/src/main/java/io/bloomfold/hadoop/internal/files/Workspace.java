package io.bloomfold.hadoop.internal.files;

import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The hidden directory beside an output, in which its draft is written. Its files show how far the
 * draft has come, so that another process can finish or undo what a dead one began.
 */
public record Workspace(FileSystem system, Path root, Path output) {
  private static final String PREFIX = ".bloomfold-";

  /** The output that is being replaced. */
  static final String OLD = "old";

  /** Exists once a run's draft is complete, and so shows that a missing draft was renamed. */
  static final String SEALED = "sealed";

  /** A draft that another process took away. */
  private static final String WITHDRAWN = "withdrawn";

  /** Describes the draft, from just before a rename that is not atomic. */
  private static final String MOVING = "moving";

  static Workspace beside(Path output, FileSystem system) {
    return new Workspace(system, new Path(output.getParent(), PREFIX + UUID.randomUUID()), output);
  }

  /** Returns the workspaces whose draft was on its way to an output that is not marked whole. */
  static List<Workspace> interrupted(Path output, FileSystem system) throws IOException {
    List<Workspace> found = new ArrayList<>();
    if (!Disk.renamesAtomically(output)
        && system.exists(output)
        && !system.exists(new Path(output, Listing.SUCCESS))) {
      for (FileStatus entry :
          system.listStatus(output.getParent(), path -> path.getName().startsWith(PREFIX))) {
        Workspace workspace = new Workspace(system, entry.getPath(), output);
        if (workspace.moving() != null) {
          found.add(workspace);
        }
      }
    }
    return found;
  }

  /** Returns the token of the run that wrote an output, or an empty string. */
  static String tokenAt(Path output, FileSystem system) throws IOException {
    return Disk.readText(system, new Path(output, Listing.MARKER));
  }

  /** Returns a directory beside a draft, for files that may never be finished. */
  public static Path scratch(Path draft) {
    return new Path(draft.getParent(), "scratch");
  }

  Path draft() {
    return file("draft");
  }

  Path file(String name) {
    return new Path(root, name);
  }

  /** Takes the draft away, so that {@link #isPublished} cannot turn true later. */
  public void withdraw() throws IOException {
    try {
      Disk.rename(system, draft(), file(WITHDRAWN));
    } catch (IOException e) {
      if (system.exists(draft()) && !system.exists(file(WITHDRAWN))) {
        throw e;
      }
    }
  }

  /** Returns whether all of a run's draft has provably reached the output. */
  public boolean isPublished(String token) throws IOException {
    // A rename that copies deletes a file only once its copy is complete.
    if (system.exists(draft()) || system.exists(file(WITHDRAWN))) {
      return false;
    } else if (!system.exists(file(SEALED))) {
      return Disk.renamesAtomically(output) && token.equals(tokenAt(output, system));
    }
    // The output's reader may have moved it on already.
    Listing listing = moving();
    return listing == null || !system.exists(output) || listing.isWhole(system);
  }

  /**
   * Describes the unpublished output of a release that wrote no description, and put the success
   * file in the draft. From then on it is cleared away like any other.
   */
  public void describeRemains(String token) throws IOException {
    if (Disk.renamesAtomically(output) || !system.exists(output) || moving() != null) {
      return;
    }
    Map<String, Long> arrived = Listing.list(system, output);
    Map<String, Long> drafted = Listing.list(system, file(WITHDRAWN));
    drafted.putAll(Listing.list(system, draft()));
    String found = tokenAt(output, system);
    boolean own =
        found.equals(token)
            || (token.startsWith(found)
                && drafted.containsKey("/" + Listing.SUCCESS)
                && drafted.entrySet().containsAll(arrived.entrySet()));
    if (own) {
      Disk.delete(system, new Path(output, Listing.SUCCESS));
      describe(new Listing(output, token, Listing.list(system, output)));
    }
  }

  /** Marks the output of another process's run whole, now that the run counts. */
  public void finish() throws IOException {
    finish(moving());
    delete();
  }

  /** Removes what another process has put in the output's place, now that it cannot count. */
  public void abandon() throws IOException {
    removeFromOutput(moving());
    if (system.exists(file(OLD))) {
      LoggerFactory.getLogger(Workspace.class).warn("{}", whereOldIs());
    } else {
      delete();
    }
  }

  /** Abandons an interrupted draft, unless a state may count it as published. */
  void abandonUnlessPublished() throws IOException {
    Listing listing = moving();
    if (listing != null && !isPublished(listing.token())) {
      abandon();
    }
  }

  String whereOldIs() {
    return "replacing %s stopped halfway; the old files that it lacks are in %s"
        .formatted(Locations.display(output), Locations.display(file(OLD)));
  }

  void finish(@Nullable Listing listing) throws IOException {
    if (listing != null && !Disk.renamesAtomically(output) && listing.isWhole(system)) {
      Disk.writeText(system, new Path(output, Listing.SUCCESS), "");
    }
  }

  void removeFromOutput(@Nullable Listing listing) throws IOException {
    Disk.delete(system, file(SEALED));
    if (listing != null && listing.isAtOutput(system)) {
      Disk.delete(system, new Path(output, Listing.SUCCESS));
      Disk.delete(system, output);
    }
    Disk.delete(system, file(MOVING));
  }

  void delete() throws IOException {
    // This goes first, so that a deletion that stops halfway does not look like a publication.
    Disk.delete(system, file(SEALED));
    system.delete(root, true);
  }

  void describe(Listing listing) throws IOException {
    Properties fields = new Properties();
    fields.setProperty("output", output.getName());
    fields.setProperty("token", listing.token());
    listing.files().forEach((file, size) -> fields.setProperty(file, size.toString()));
    StringWriter text = new StringWriter();
    fields.store(text, null);
    Disk.writeText(system, file(MOVING), text + "#end");
  }

  /** Returns the description of a draft that set out for this output, if there is a whole one. */
  private @Nullable Listing moving() throws IOException {
    String text = Disk.readText(system, file(MOVING));
    if (!text.endsWith("\n#end")) {
      return null;
    }
    Properties fields = new Properties();
    fields.load(new StringReader(text));
    Map<String, Long> files = new HashMap<>();
    for (String name : fields.stringPropertyNames()) {
      if (name.startsWith("/")) {
        files.put(name, Long.valueOf(fields.getProperty(name, "")));
      }
    }
    return output.getName().equals(fields.getProperty("output"))
        ? new Listing(output, fields.getProperty("token", ""), files)
        : null;
  }
}
