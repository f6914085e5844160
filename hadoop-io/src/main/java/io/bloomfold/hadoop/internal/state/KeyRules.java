package io.bloomfold.hadoop.internal.state;

import io.bloomfold.KeyType;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.state.keys.StateFiles;
import io.bloomfold.hadoop.internal.state.model.Settings;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.hadoop.fs.Path;

/**
 * How a run wants its keys compared and kept.
 *
 * @param urlRules their name, or "none" where keys are not URLs
 * @param anyVersion whether a state that has rules v1 may go on with those
 */
public record KeyRules(Mode mode, String urlRules, boolean anyVersion) {
  /** An empty file in a state, which records that its user was told of v2. */
  private static final String TOLD = "_told-of-url-rules-v2";

  private static final String HOW_TO_MOVE =
      "To move to v2, seed a new state from this one's earlier outputs, with the same options, and use that from then on";

  /**
   * Returns the settings for a key, whose columns have some names, in a state that may have fixed
   * its own.
   */
  public Settings settings(
      Optional<Settings> fixed, KeyType type, List<String> columns, StateFiles files)
      throws IOException {
    String rules = urlRules;
    if (anyVersion && fixed.filter(own -> own.urlRules().startsWith("v1")).isPresent()) {
      if (rules.contains("keep-query-order") || rules.contains("keep-doubled-slashes")) {
        throw new IOException(
            "the state %s has URL rules v1, which cannot keep the query's order or doubled slashes. %s"
                .formatted(Locations.display(files.root()), HOW_TO_MOVE));
      }
      rules = rules.replace("v2", "v1");
    }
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
        rules,
        Settings.hashBits(exact, fpp));
  }

  /** Says, once in a state's life, that a run has gone on with v1. */
  public void tellOfV2Once(Settings used, StateFiles files, Consumer<String> warn)
      throws IOException {
    Path told = new Path(files.root(), TOLD);
    if (!used.urlRules().equals(urlRules) && !files.system().exists(told)) {
      warn.accept(
          "the state %s goes on with URL rules v1, which merge some different pages that v2 keeps apart. %s"
              .formatted(Locations.display(files.root()), HOW_TO_MOVE));
      files.system().create(told).close();
    }
  }
}
