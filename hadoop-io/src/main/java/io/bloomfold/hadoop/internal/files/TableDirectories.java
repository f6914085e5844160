package io.bloomfold.hadoop.internal.files;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;
import org.apache.hadoop.security.AccessControlException;

/**
 * Directories in which a log, and not the listing, says which files count. A streaming sink's log
 * is followed. The others are refused, since their files include rows that were deleted or
 * replaced.
 */
final class TableDirectories {
  private static final String DELTA = "_delta_log";
  private static final String HUDI = ".hoodie";
  private static final String HUDI_PARTITION = ".hoodie_partition_metadata";
  private static final String ICEBERG = "metadata";
  private static final Set<String> HIDDEN_MARKS = Set.of(DELTA, HUDI, HUDI_PARTITION, SinkLog.NAME);

  private final FileSystem system;
  private final Path fixed;
  private final Map<Path, PathFilter> known = new HashMap<>();

  /** Tells whether a directory has an entry. */
  interface Entries {
    boolean has(String name) throws IOException;
  }

  /** Prepares to look around the matches of one argument, whose part before any glob is given. */
  TableDirectories(FileSystem system, Path fixed) {
    this.system = system;
    this.fixed = fixed;
  }

  static boolean isMark(Path entry) {
    return HIDDEN_MARKS.contains(entry.getName());
  }

  /**
   * Returns which files count, by the table that a match lies in. It looks at the directories that
   * the glob passed through, and above those only from a table's partition or Iceberg's data.
   */
  PathFilter committedAround(Path match) throws IOException {
    Path parent = match.getParent();
    boolean inner = match.getName().contains("=") || match.getName().equals("data");
    if (parent == null || (match.depth() <= fixed.depth() && !inner)) {
      return file -> true;
    }
    PathFilter committed = known.get(parent);
    if (committed == null) {
      Optional<SinkLog> log = inspect(system, parent, name -> isVisible(new Path(parent, name)));
      committed = log.isPresent() ? log.get() : committedAround(parent);
      known.put(parent, committed);
    }
    return committed;
  }

  /** Refuses a table's directory, or returns the log of a sink's. */
  static Optional<SinkLog> inspect(FileSystem system, Path directory, Entries entries)
      throws IOException {
    Optional<String> kind = kindOf(system, directory, entries);
    if (kind.isPresent()) {
      throw refusal(directory, kind.get());
    }
    return entries.has(SinkLog.NAME)
        ? Optional.of(new SinkLog(system, directory))
        : Optional.empty();
  }

  /** Returns which kind of table a directory holds, with its article: "a Delta". */
  static Optional<String> kindOf(FileSystem system, Path directory, Entries entries)
      throws IOException {
    if (entries.has(DELTA)) {
      return Optional.of("a Delta");
    } else if (entries.has(HUDI) || entries.has(HUDI_PARTITION)) {
      return Optional.of("a Hudi");
    }
    return entries.has(ICEBERG) && isIcebergLog(system, new Path(directory, ICEBERG))
        ? Optional.of("an Iceberg")
        : Optional.empty();
  }

  /** A user may have the right to read a directory, but none to look into the one above it. */
  private boolean isVisible(Path entry) throws IOException {
    try {
      return system.exists(entry);
    } catch (AccessDeniedException | AccessControlException denied) {
      return false;
    }
  }

  private static boolean isIcebergLog(FileSystem system, Path log) throws IOException {
    PathFilter version = file -> file.getName().matches(".+[.]metadata[.]json([.]gz)?");
    return system.getFileStatus(log).isDirectory() && system.listStatus(log, version).length > 0;
  }

  private static IOException refusal(Path directory, String table) {
    String format = table.substring(table.indexOf(' ') + 1).toLowerCase(Locale.ROOT);
    return new IOException(
        ("%s holds %s table, whose files include deleted rows; read it in Spark with"
                + " format(\"%s\"), and use Bloomfold's API there or export it to plain Parquet")
            .formatted(Locations.display(directory), table, format));
  }
}
