package io.bloomfold.internal;

/** Says why a batch was not removed from a counting filter, and how its caller can go on. */
public final class AbsentKeys extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  public AbsentKeys(String howMany, String advice) {
    super(
        ("nothing was removed: %s keys are certainly absent, so others may be false"
                + " positives, whose removal would erase keys that belong. Remove only what was added,"
                + " and only once; to go on at that risk, %s")
            .formatted(howMany, advice));
  }
}
