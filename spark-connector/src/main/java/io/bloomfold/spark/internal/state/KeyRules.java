package io.bloomfold.spark.internal.state;

import io.bloomfold.KeyType;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.state.Mode;
import io.bloomfold.hadoop.internal.state.keys.StateFiles;
import io.bloomfold.hadoop.internal.state.model.Settings;
import io.bloomfold.spark.internal.urls.UrlNormalizer;
import io.bloomfold.spark.internal.urls.UrlNormalizer.Version;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * How a run wants its keys compared and kept.
 *
 * @param urls null where keys are not URLs
 */
public record KeyRules(Mode mode, @Nullable UrlNormalizer urls) {
  /** An empty file in a state, which records that its user was told of v2. */
  private static final String TOLD = "_told-of-url-rules-v2";

  private static final String HOW_TO_MOVE =
      "To move to v2, seed a new state from this one's earlier outputs, with the same options, and use that from then on";

  /** Returns these rules as they are, unless they name no version and the state has v1. */
  KeyRules on(Optional<Settings> fixed, String state) throws IOException {
    if (urls == null
        || urls.version() != Version.STANDARD
        || fixed.filter(own -> own.urlRules().startsWith("v1")).isEmpty()) {
      return this;
    } else if (urls.keepQueryOrder() || urls.keepDoubledSlashes()) {
      throw new IOException(
          "the state %s has URL rules v1, which cannot keep the query's order or doubled slashes. %s"
              .formatted(state, HOW_TO_MOVE));
    }
    return new KeyRules(
        mode,
        new UrlNormalizer(Version.V1, urls.stripTracking(), urls.keepFragments(), false, false));
  }

  /** Returns the settings for a key, whose columns have some names. */
  Settings settings(Optional<Settings> fixed, KeyType type, List<String> columns) {
    double own =
        fixed
            .filter(settings -> !settings.exact())
            .map(Settings::fpp)
            .orElse(Settings.APPROXIMATE_FPP);
    double fpp =
        mode instanceof Mode.Approximate asked ? asked.fpp().orElse(own) : Settings.EXACT_FPP;
    boolean exact = mode instanceof Mode.Exact;
    List<String> names =
        columns.stream().map(name -> name.strip().toLowerCase(Locale.ROOT)).toList();
    return new Settings(
        exact,
        fpp,
        type.toString().toLowerCase(Locale.ROOT),
        names.size() == 1 ? null : names,
        urls == null ? Settings.NO_RULES : urls.id(),
        Settings.hashBits(exact, fpp));
  }

  static void tellOfV2Once(StateFiles files, Consumer<String> warn) throws IOException {
    Path told = new Path(files.root(), TOLD);
    if (!files.system().exists(told)) {
      warn.accept(
          "the state %s goes on with URL rules v1, which merge some different pages that v2 keeps apart. %s"
              .formatted(Locations.display(files.root()), HOW_TO_MOVE));
      files.system().create(told).close();
    }
  }
}
