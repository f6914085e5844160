package io.bloomfold;

/**
 * Checks, before anything changes, that two filters can be combined by an action, such as "merge".
 */
record Compatibility(String action) {

  Compatibility shapes(Shape mine, Shape theirs) {
    return seeds(mine.seed(), theirs.seed())
        .same(
            "sizes in bytes",
            mine.sizeInBytes(),
            theirs.sizeInBytes(),
            "one expected count and rate")
        .same("rounds", mine.rounds(), theirs.rounds(), "one expected count and rate");
  }

  Compatibility seeds(long mine, long theirs) {
    return same("seeds", mine, theirs, "one seed");
  }

  Compatibility keyTypes(KeyType mine, KeyType theirs) {
    return mine.clashesWith(theirs) ? same("key types", mine, theirs, "one type of key") : this;
  }

  Compatibility same(String fields, Object mine, Object theirs, String remedy) {
    if (!mine.equals(theirs)) {
      throw new IllegalArgumentException(
          "cannot %s: %s differ (%s and %s); build both with %s"
              .formatted(action, fields, mine, theirs, remedy));
    }
    return this;
  }
}
