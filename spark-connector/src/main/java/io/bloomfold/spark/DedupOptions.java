package io.bloomfold.spark;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Says which keys {@link Dedup#plan} takes to be equal. Each method returns new options. */
public final class DedupOptions {
  final @Nullable UrlRules rules;
  final boolean keepsEmptyKeys;

  private DedupOptions(@Nullable UrlRules rules, boolean keepsEmptyKeys) {
    this.rules = rules;
    this.keepsEmptyKeys = keepsEmptyKeys;
  }

  /** Returns the options that compare keys as {@code dropDuplicates} does. */
  public static DedupOptions defaults() {
    return new DedupOptions(null, false);
  }

  /** Compares a key of one string column by its normal form. Rows still come out as they were. */
  public DedupOptions withUrlRules(UrlRules rules) {
    return new DedupOptions(requireNonNull(rules), keepsEmptyKeys);
  }

  /** Keeps every row whose key columns are all null or empty, and not just one of them. */
  public DedupOptions keepingEmptyKeys() {
    return new DedupOptions(rules, true);
  }
}
