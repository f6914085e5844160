package io.bloomfold.spark.internal.state;

import io.bloomfold.hadoop.internal.files.Disk;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.spark.internal.state.State.Part;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A state's directory. The manifest with the highest number is the state. A change creates the next
 * one, so of two changes from one generation only one can succeed, and no lock can go stale.
 */
public final class StateDirectory {
  private static final Pattern MANIFEST = Pattern.compile("manifest-(\\d{10})");
  private static final Pattern WORK = Pattern.compile("(?:parts|\\.manifest)-(\\d{10})-.*");

  private final Path root;
  private final Configuration conf;
  private final FileSystem system;

  /** A generation, and what its manifest says. */
  record Version(long generation, Manifest manifest) {}

  public StateDirectory(String location, Configuration conf) throws IOException {
    this.root = Locations.real(Locations.parse(location, conf));
    this.conf = conf;
    this.system = Locations.fileSystem(root, conf);
  }

  public Path root() {
    return root;
  }

  public String name() {
    return Locations.display(root);
  }

  public Configuration conf() {
    return conf;
  }

  /** Returns the latest generation, or null where no state has been started. */
  @Nullable Version latest() throws IOException {
    while (true) {
      List<FileStatus> entries = system.exists(root) ? List.of(system.listStatus(root)) : List.of();
      long generation = newest(entries);
      if (generation < 0) {
        if (entries.stream().allMatch(entry -> entry.getPath().getName().startsWith("."))) {
          return null;
        }
        throw new IOException(name() + " is not a dedup state, or is damaged: it has no manifest");
      }
      Path file = manifest(generation);
      try (InputStream in = system.open(file)) {
        return new Version(generation, Manifest.parse(in.readAllBytes(), Locations.display(file)));
      } catch (FileNotFoundException e) {
        if (!isSuperseded(generation)) {
          throw e;
        }
      }
    }
  }

  boolean isSuperseded(long generation) throws IOException {
    return newest(List.of(system.listStatus(root))) > generation;
  }

  /** Creates a generation's manifest, and returns whether that is now the latest. */
  boolean commit(long generation, Manifest manifest) throws IOException {
    Path draft = new Path(root, "." + workName("manifest", generation));
    try {
      try (OutputStream out = Disk.create(draft, conf)) {
        out.write(manifest.toBytes());
      }
      // A name is free again once later generations have cleaned up, hence the second test.
      return Disk.claim(draft, manifest(generation), conf) && !isSuperseded(generation);
    } catch (IOException e) {
      // The winner's clean-up may have taken the draft.
      if (system.exists(root) && isSuperseded(generation - 1) && !system.exists(draft)) {
        return false;
      }
      throw e;
    } finally {
      system.delete(draft, false);
    }
  }

  /** Names a new directory for the parts that a generation adds. */
  static String workName(String kind, long generation) {
    return String.format(Locale.ROOT, "%s-%010d-%s", kind, generation, UUID.randomUUID());
  }

  void delete(String directory) throws IOException {
    system.delete(new Path(root, directory), true);
  }

  /** Checks that parts are there and have their size. Their content is verified as it is read. */
  void requirePresent(List<Part> parts) throws IOException {
    Map<String, Long> sizes = new HashMap<>();
    Set<String> listed = new HashSet<>();
    for (Part part : parts) {
      Path directory = new Path(root, part.file()).getParent();
      if (listed.add(directory.getName()) && system.exists(directory)) {
        for (FileStatus file : system.listStatus(directory)) {
          sizes.put(directory.getName() + "/" + file.getPath().getName(), file.getLen());
        }
      }
      Long size = sizes.get(part.file());
      if (size == null || size != part.bytes()) {
        throw Parts.damaged(
            root,
            part,
            size == null ? "is missing" : "has " + size + " bytes, not " + part.bytes());
      }
    }
  }

  /** Deletes what a committed generation does not need. Work on later generations is left alone. */
  void cleanUp(long generation, State state) throws IOException {
    Set<String> needed =
        Stream.concat(state.filterParts().stream(), state.keyParts().stream())
            .map(Part::file)
            .collect(Collectors.toSet());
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
      } else if (number(MANIFEST, name, Long.MAX_VALUE) < generation
          || number(WORK, name, Long.MAX_VALUE) <= generation) {
        system.delete(entry.getPath(), true);
      }
    }
  }

  private Path manifest(long generation) {
    return new Path(root, String.format(Locale.ROOT, "manifest-%010d", generation));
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
