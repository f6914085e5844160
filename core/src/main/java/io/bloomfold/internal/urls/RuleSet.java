package io.bloomfold.internal.urls;

import java.io.Serializable;
import java.util.List;

/**
 * A version of the URL rules, and its switches. Dedup states store keys in the normal form, so a
 * change of any result needs a new {@link Version}, beside the old ones.
 */
public record RuleSet(
    Version version,
    boolean stripTracking,
    boolean keepFragments,
    boolean keepQueryOrder,
    boolean keepDoubledSlashes)
    implements Serializable {
  /** The names of the query parameters that {@code stripTracking} drops. */
  static final List<String> TRACKING =
      List.of(
          ("utm_source utm_medium utm_campaign utm_term utm_content utm_id utm_source_platform"
                  + " utm_creative_format utm_marketing_tactic gclid gclsrc dclid gbraid wbraid fbclid"
                  + " msclkid twclid ttclid yclid igshid mc_cid mc_eid mkt_tok _ga _gl _hsenc _hsmi")
              .split(" ", -1));

  /** Which rules apply. */
  public enum Version {
    V1,
    V2
  }

  public RuleSet {
    if (version == Version.V1 && (keepQueryOrder || keepDoubledSlashes)) {
      throw new IllegalArgumentException(
          "URL rules v1 cannot keep the query's order or doubled slashes; that needs v2");
    }
  }

  /** Returns the rules with an {@link #id()}, whose switches may be in any order. */
  public static RuleSet parse(String id) {
    List<String> parts = List.of(id.split("\\+", -1));
    RuleSet rules =
        new RuleSet(
            id.startsWith("v1") ? Version.V1 : Version.V2,
            parts.contains("strip-tracking"),
            parts.contains("keep-fragments"),
            parts.contains("keep-query-order"),
            parts.contains("keep-doubled-slashes"));
    List<String> understood = List.of(rules.id().split("\\+", -1));
    if (!understood.get(0).equals(parts.get(0)) || !understood.containsAll(parts)) {
      throw new IllegalArgumentException(
          "there are no URL rules \"%s\"; give v1 or v2, and then any of +strip-tracking, +keep-fragments, +keep-query-order and +keep-doubled-slashes"
              .formatted(id));
    }
    return rules;
  }

  /** Names these rules in a state. */
  public String id() {
    return (version == Version.V1 ? "v1" : "v2")
        + (stripTracking ? "+strip-tracking" : "")
        + (keepFragments ? "+keep-fragments" : "")
        + (keepQueryOrder ? "+keep-query-order" : "")
        + (keepDoubledSlashes ? "+keep-doubled-slashes" : "");
  }
}
