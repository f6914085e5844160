package io.bloomfold.hadoop.internal.state;

import io.bloomfold.hadoop.internal.files.Disk;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.state.State.ShardFile;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * The numbered manifests in a state's directory, of which the highest is the state. A change
 * creates the next one, so of two changes to one version only one can succeed, and no lock can go
 * stale.
 */
record ManifestLog(Path root, FileSystem system, Configuration conf) {
  private static final Pattern MANIFEST = Pattern.compile("manifest-(\\d{10})");
  private static final Pattern WORK = Pattern.compile("(?:parts|\\.manifest)-(\\d{10})-.*");

  record Entry(long number, Manifest manifest) {}

  /** Returns the latest manifest, if a state has been started. */
  Optional<Entry> latest() throws IOException {
    while (true) {
      List<FileStatus> entries = system.exists(root) ? List.of(system.listStatus(root)) : List.of();
      long version = newest(entries);
      if (version < 0) {
        if (entries.stream().allMatch(entry -> entry.getPath().getName().startsWith("."))) {
          return Optional.empty();
        }
        throw new IOException(
            Locations.display(root) + " is not a dedup state, or is damaged: it has no manifest");
      }
      Path file = manifest(version);
      try (InputStream in = system.open(file)) {
        return Optional.of(
            new Entry(version, ManifestFormat1.read(in.readAllBytes(), Locations.display(file))));
      } catch (FileNotFoundException e) {
        if (!isSuperseded(version)) {
          throw e;
        }
      }
    }
  }

  boolean isSuperseded(long version) throws IOException {
    return newest(List.of(system.listStatus(root))) > version;
  }

  /** Creates a version's manifest, and returns whether that is now the latest. */
  boolean append(long version, Manifest manifest) throws IOException {
    Path draft = new Path(root, "." + workName("manifest", version));
    try {
      try (OutputStream out = Disk.create(draft, conf)) {
        out.write(ManifestFormat1.write(manifest));
      }
      // Later versions delete old manifests, so a free name does not prove that this one is next.
      return Disk.claim(draft, manifest(version), conf) && !isSuperseded(version);
    } catch (IOException e) {
      // A change that came first may have deleted the draft as a stray file.
      if (system.exists(root) && isSuperseded(version - 1) && !system.exists(draft)) {
        return false;
      }
      throw e;
    } finally {
      system.delete(draft, false);
    }
  }

  /** Names a file or directory that the work on a version adds. */
  static String workName(String kind, long version) {
    return String.format(Locale.ROOT, "%s-%010d-%s", kind, version, UUID.randomUUID());
  }

  /** Deletes what a committed version does not need. Work on later versions is left alone. */
  void cleanUp(long version, State state) throws IOException {
    Set<String> needed = state.files().stream().map(ShardFile::file).collect(Collectors.toSet());
    Set<String> directories =
        needed.stream()
            .map(file -> file.substring(0, file.indexOf('/')))
            .collect(Collectors.toSet());
    for (FileStatus entry : system.listStatus(root)) {
      String name = entry.getPath().getName();
      if (directories.contains(name)) {
        for (FileStatus file : system.listStatus(entry.getPath())) {
          if (!needed.contains(name + "/" + file.getPath().getName())) {
            system.delete(file.getPath(), false);
          }
        }
      } else if (number(MANIFEST, name, Long.MAX_VALUE) < version
          || number(WORK, name, Long.MAX_VALUE) <= version) {
        system.delete(entry.getPath(), true);
      }
    }
  }

  private Path manifest(long version) {
    return new Path(root, String.format(Locale.ROOT, "manifest-%010d", version));
  }

  private static long newest(List<FileStatus> entries) {
    return entries.stream()
        .mapToLong(entry -> number(MANIFEST, entry.getPath().getName(), -1))
        .max()
        .orElse(-1);
  }

  private static long number(Pattern pattern, String name, long otherwise) {
    Matcher matcher = pattern.matcher(name);
    return matcher.matches() ? Long.parseLong(matcher.group(1)) : otherwise;
  }
}
