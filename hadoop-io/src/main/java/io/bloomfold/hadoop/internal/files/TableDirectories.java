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
  interface EntryTest {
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
    if (parent == null || (match.depth() <= fixed.depth() && !isInner(match))) {
      return file -> true;
    }
    PathFilter committed = known.get(parent);
    if (committed == null) {
      Optional<SinkLog> log = inspect(system, parent, visibleIn(system, parent));
      committed = log.isPresent() ? log.get() : committedAround(parent);
      known.put(parent, committed);
    }
    return committed;
  }

  /** Refuses a table's directory, or returns the log of a sink's. */
  static Optional<SinkLog> inspect(FileSystem system, Path directory, EntryTest entries)
      throws IOException {
    Optional<String> kind = kindOf(system, directory, entries);
    if (kind.isPresent()) {
      throw refusal(directory, kind.get());
    }
    return entries.has(SinkLog.NAME)
        ? Optional.of(new SinkLog(system, directory))
        : Optional.empty();
  }

  /** Describes the table or sink that a path is, or is a file, a partition or the log of. */
  static Optional<String> ownerOf(FileSystem system, Path path) throws IOException {
    for (Path at = path; at != null; at = at.equals(path) || isInner(at) ? at.getParent() : null) {
      EntryTest entries = visibleIn(system, at);
      Optional<String> kind = kindOf(system, at, entries).map(table -> table + " table");
      if (kind.isPresent() || entries.has(SinkLog.NAME)) {
        String where = at.equals(path) ? "" : " at " + Locations.display(at);
        return Optional.of(kind.orElse("a stream's file sink") + where);
      }
    }
    return Optional.empty();
  }

  private static boolean isInner(Path path) {
    return path.getName().contains("=") || path.getName().equals("data");
  }

  /** Returns which kind of table a directory holds, with its article: "a Delta". */
  private static Optional<String> kindOf(FileSystem system, Path directory, EntryTest entries)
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
  private static EntryTest visibleIn(FileSystem system, Path directory) {
    return name -> {
      try {
        return system.exists(new Path(directory, name));
      } catch (AccessDeniedException | AccessControlException denied) {
        return false;
      }
    };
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
