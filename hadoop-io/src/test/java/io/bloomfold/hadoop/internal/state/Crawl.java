package io.bloomfold.hadoop.internal.state;

import static io.bloomfold.hadoop.CopyingFileSystem.contents;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomfold.hadoop.CopyingFileSystem;
import io.bloomfold.hadoop.CopyingFileSystem.Step;
import io.bloomfold.hadoop.internal.files.DirectoryOutput;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.state.model.RunLog;
import io.bloomfold.hadoop.internal.state.store.DirectoryStore;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/**
 * A state and its outputs in one folder. The run "a" has the key "a" and the output "a".
 *
 * @param scheme "copying" or "hdfs" for the local disk with steps, or else "file"
 */
record Crawl(String scheme, Path home) {
  static final List<String> PARTS = List.of("part-0", "part-1", "part-2");
  static final RunOptions OPTIONS = new RunOptions(null, null, false, null, warning -> {});

  private static final Configuration CONF = CopyingFileSystem.conf();

  static {
    CONF.set("fs.hdfs.impl", Atomic.class.getName());
    CONF.setBoolean("fs.hdfs.impl.disable.cache", true);
  }

  interface Condition {
    boolean holdsFor(Crawl crawl) throws IOException;
  }

  /** The local disk with the rename of HDFS, which is one step and never overwrites. */
  public static final class Atomic extends CopyingFileSystem {
    @Override
    public URI getUri() {
      return URI.create("hdfs:///");
    }

    @Override
    public boolean rename(org.apache.hadoop.fs.Path from, org.apache.hadoop.fs.Path to)
        throws IOException {
      step();
      return !exists(to) && pathToFile(from).renameTo(pathToFile(to));
    }
  }

  static void writeParts(Path draft, String text) throws IOException {
    Files.createDirectories(draft);
    for (String part : PARTS) {
      Files.writeString(draft.resolve(part), text);
    }
    Files.writeString(draft.resolve("_SUCCESS"), "");
  }

  DirectoryStore store() throws IOException {
    return DirectoryStore.at(scheme + "://" + home + "/state", CONF);
  }

  DirectoryOutput output(String name, boolean overwrite) throws IOException {
    return new DirectoryOutput(
        Locations.parse(scheme + "://" + home + "/" + name, CONF), overwrite, CONF);
  }

  StateRun of(String key) throws IOException {
    return new StateRun(store(), Engine.local(), new KeyBatch(List.of(key), true), OPTIONS);
  }

  StateRun.Result run(String name) throws IOException {
    return publish(name, output(name, false), () -> {});
  }

  void replace(String name) throws IOException {
    replace(name, () -> {});
  }

  void replace(String name, Step afterWriting) throws IOException {
    publish(name, output(name, true), afterWriting);
  }

  Map<String, String> files(String name) throws IOException {
    return contents(home.resolve(name));
  }

  boolean hasUnfinishedRun() throws IOException {
    return runs().unfinished() != null;
  }

  /** Returns the names of the runs that have finished. */
  List<String> finished() throws IOException {
    RunLog log = runs();
    return log.recent().stream()
        .filter(run -> !run.equals(log.unfinished()))
        .map(run -> Path.of(run.output()).getFileName().toString())
        .toList();
  }

  void assertPublished(String name) throws IOException {
    assertThat(finished()).containsOnlyOnce(name);
    assertWhole(name);
  }

  void assertShowsOnlyWhatIsRecorded(String name) throws IOException {
    if (finished().contains(name) || files(name).containsKey("_SUCCESS")) {
      assertWhole(name);
    }
    assertThat(files(name).isEmpty() || finished().contains(name) || hasUnfinishedRun()).isTrue();
  }

  void assertWhole(String name) throws IOException {
    Map<String, String> files = files(name);
    assertThat(files.remove("_SUCCESS")).isEmpty();
    assertThat(files.remove("_bloomfold-run")).isNotEmpty();
    assertThat(files).containsOnlyKeys(PARTS);
    assertThat(files.values()).containsOnly(name);
  }

  /** A run whose key is not new writes empty parts, which no check of an output passes. */
  private StateRun.Result publish(String name, DirectoryOutput output, Step afterWriting)
      throws IOException {
    return of(name)
        .publish(
            output,
            run -> {
              writeParts(Locations.toLocal(output.draft()), run.counts().newRows() > 0 ? name : "");
              afterWriting.run();
            });
  }

  private RunLog runs() throws IOException {
    // A commit that was decided, and whose writer was killed, shows only to the next change.
    return store().current().isEmpty() ? RunLog.EMPTY : store().base(null).state().runs();
  }
}
