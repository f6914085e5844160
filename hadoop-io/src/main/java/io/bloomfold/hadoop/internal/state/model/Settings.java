package io.bloomfold.hadoop.internal.state.model;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What all runs on a state must agree on.
 *
 * @param fpp the filter's rate, which in approximate mode is also the share of new keys lost
 * @param keyColumns the names of a composite key's columns, in lower case; else null
 * @param urlRules the id of a normalizer, or "none"
 * @param hashBits how many of a hash's top bits the state keeps
 */
public record Settings(
    boolean exact,
    double fpp,
    String keyType,
    @JsonSetter(nulls = Nulls.SET) @Nullable List<String> keyColumns,
    String urlRules,
    int hashBits)
    implements Serializable {
  /** In exact mode a false positive only costs a look at the stored keys. */
  public static final double EXACT_FPP = 0.01;

  public static final double APPROXIMATE_FPP = 1e-6;
  public static final String NO_RULES = "none";

  /** An approximate state keeps its rate up to 2^40 keys, as far as a hash of 64 bits can. */
  public static int hashBits(boolean exact, double fpp) {
    return exact ? Long.SIZE : Math.min(Long.SIZE, 40 - Math.getExponent(fpp));
  }

  /** Returns the bits of a hash that the state keeps. */
  public long hashMask() {
    return -1L << (Long.SIZE - hashBits);
  }

  public String mode() {
    return exact ? "exact" : "approximate";
  }

  /** Refuses a run with other settings. */
  public void requireSame(Settings run, String state) throws IOException {
    require("mode", mode(), run.mode(), state);
    // Columns may be renamed, but in another order they would make every key a new one.
    if (keyColumns != null
        && run.keyColumns != null
        && Set.copyOf(keyColumns).equals(Set.copyOf(run.keyColumns))) {
      require("key columns", keyColumns, run.keyColumns, state);
    }
    require("key type", keyType, run.keyType, state);
    if (urlRules.startsWith("v1") && run.urlRules.startsWith("v2")) {
      throw new IOException(
          "the state %s has the URL rules %s, which merge some different pages, but this run has %s. To go on with v1, ask for it by name: --url-rules v1, UrlRules.v1(), or version=\"v1\" in Python. To move to v2, seed a new state from this one's earlier outputs, with the same options, and use that from then on"
              .formatted(state, urlRules, run.urlRules));
    }
    require("URL rules", urlRules, run.urlRules, state);
    require("rate", fpp, run.fpp, state);
  }

  private static void require(String what, Object own, Object run, String state)
      throws IOException {
    if (!own.equals(run)) {
      throw new IOException(
          "the state %s has the %s %s, but this run has %s; use the options of its first run, or a new state"
              .formatted(state, what, own, run));
    }
  }
}
