package io.bloomfold.hadoop.internal.state.store;

import io.bloomfold.hadoop.internal.files.ExclusiveFile;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.state.keys.StateFiles;
import io.bloomfold.hadoop.internal.state.keys.Traffic;
import io.bloomfold.hadoop.internal.state.model.State;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * The numbered manifests in a state's directory, of which the highest is the state. A change
 * creates the next one, so of two changes to one version only one can succeed, and no lock can go
 * stale.
 */
record ManifestLog(StateFiles files) {
  private static final Pattern MANIFEST = Pattern.compile("manifest-(\\d{10})");
  private static final Pattern WORK = Pattern.compile("(?:parts|\\.manifest)-(\\d{10})-.*");

  record Latest(long number, Manifest manifest) {}

  /** Names a file or directory that the work on a version adds. */
  static String workName(String kind, long version) {
    return String.format(Locale.ROOT, "%s-%010d-%s", kind, version, UUID.randomUUID());
  }

  /** Returns the latest manifest, if a state has been started. */
  Optional<Latest> latest() throws IOException {
    while (true) {
      List<FileStatus> entries = list();
      long version = newest(entries);
      if (version < 0) {
        if (entries.stream().allMatch(entry -> entry.getPath().getName().startsWith("."))) {
          return Optional.empty();
        }
        throw new IOException(
            Locations.display(files.root())
                + " is not a dedup state, or is damaged: it has no manifest");
      }
      try {
        return Optional.of(new Latest(version, read(manifest(version))));
      } catch (IOException e) {
        // A later version deletes this one's files.
        if (!isSuperseded(version)) {
          throw e;
        }
      }
    }
  }

  boolean isSuperseded(long version) throws IOException {
    return newest(list()) > version;
  }

  /** Creates a version's manifest, and returns whether that is now the latest. */
  boolean append(long version, Manifest manifest) throws IOException {
    Path draft = new Path(files.root(), "." + workName("manifest", version));
    byte[] bytes = ManifestFile.write(manifest);
    try {
      // Later versions delete old manifests, so a free name does not prove that this one is next.
      return ExclusiveFile.create(manifest(version), bytes, draft, files.conf())
          && !isSuperseded(version);
    } catch (IOException e) {
      // A change that came first may have deleted the draft as a stray file.
      if (isSuperseded(version - 1)
          && !ExclusiveFile.holds(files.system(), manifest(version), bytes)) {
        return false;
      }
      throw e;
    }
  }

  /** Deletes what a committed version does not need. Work on later versions is left alone. */
  void cleanUp(long version, State state) throws IOException {
    if (state.format1() != null) {
      // The model lacks the filter of an exact state, which the earlier release still needs.
      return;
    }
    Set<String> needed = new HashSet<>();
    state.files().forEach(file -> needed.add(file.name().split("/", 2)[0]));
    state.keys().merges().forEach(merge -> needed.add(merge.output().name()));
    for (FileStatus entry : list()) {
      String name = entry.getPath().getName();
      if (number(MANIFEST, name, Long.MAX_VALUE) < version
          || (number(WORK, name, Long.MAX_VALUE) <= version && !needed.contains(name))) {
        files.system().delete(entry.getPath(), true);
      }
    }
  }

  List<FileStatus> list() throws IOException {
    files.count(new Traffic(1, 0, 0));
    try {
      return List.of(files.system().listStatus(files.root()));
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  private Manifest read(Path file) throws IOException {
    byte[] bytes;
    try (InputStream in = files.system().open(file)) {
      bytes = in.readAllBytes();
    }
    files.count(new Traffic(1, bytes.length, 0));
    Manifest stored = ManifestFile.read(bytes, Locations.display(file));
    Manifest.Pending pending = stored.pending();
    return new Manifest(
        ShardLists.read(stored.state(), files),
        pending == null
            ? null
            : new Manifest.Pending(ShardLists.read(pending.next(), files), pending.rename()));
  }

  private Path manifest(long version) {
    return new Path(files.root(), String.format(Locale.ROOT, "manifest-%010d", version));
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
