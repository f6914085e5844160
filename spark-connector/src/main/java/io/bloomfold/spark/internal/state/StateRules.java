package io.bloomfold.spark.internal.state;

import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.state.Settings;
import io.bloomfold.hadoop.internal.state.StateStore;
import io.bloomfold.spark.internal.urls.UrlNormalizer;
import io.bloomfold.spark.internal.urls.UrlNormalizer.Version;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Which version of the URL rules a run on a state gets. */
final class StateRules {
  /** An empty file in a state, which records that its user was told of v2. */
  private static final String TOLD = "_told-of-url-rules-v2";

  private static final String HOW_TO_MOVE =
      "To move to v2, dedup this state's earlier outputs into a new state with the same options,"
          + " discard that run's output, and use the new state from then on";

  private StateRules() {}

  /** Returns the rules as they are, unless they name no version and the state has v1. */
  static UrlNormalizer choose(UrlNormalizer rules, Optional<Settings> fixed, StateStore store)
      throws IOException {
    if (rules.version() != Version.STANDARD
        || fixed.filter(own -> own.urlRules().startsWith("v1")).isEmpty()) {
      return rules;
    } else if (rules.keepQueryOrder() || rules.keepDoubledSlashes()) {
      throw new IOException(
          "the state %s has URL rules v1, which cannot keep the query's order or doubled slashes. %s"
              .formatted(store.name(), HOW_TO_MOVE));
    }
    return new UrlNormalizer(
        Version.V1, rules.stripTracking(), rules.keepFragments(), false, false);
  }

  static void tellOfV2Once(StateStore store, Consumer<String> warn) throws IOException {
    Path told = new Path(store.root(), TOLD);
    FileSystem system = Locations.fileSystem(told, store.conf());
    if (!system.exists(told)) {
      warn.accept(
          "the state %s goes on with URL rules v1, which merge some different pages that v2 keeps apart. %s"
              .formatted(store.name(), HOW_TO_MOVE));
      system.create(told).close();
    }
  }
}
