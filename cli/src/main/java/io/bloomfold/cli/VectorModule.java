package io.bloomfold.cli;

/**
 * Turns on the Vector API. {@code --add-modules} would do the same, but makes the JVM print a
 * warning on every run that no flag silences.
 */
final class VectorModule {
  private VectorModule() {}

  /** Returns whether it worked. If not, the scalar kernel gives the same results. */
  static boolean load() {
    try {
      Class.forName("jdk.internal.module.Modules")
          .getMethod("loadModule", String.class)
          .invoke(null, "jdk.incubator.vector");
      return true;
    } catch (ReflectiveOperationException unavailable) {
      return false;
    }
  }
}
