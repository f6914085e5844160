package io.bloomfold.internal.kernel;

import org.jspecify.annotations.Nullable;

/** Picks the fastest kernel that this JVM and CPU can run. */
final class KernelChoice {
  private KernelChoice() {}

  static Kernel choose(String wanted) {
    if (wanted.equals("scalar")) {
      return new ScalarKernel();
    }
    if (!wanted.equals("auto") && !wanted.equals("vector")) {
      throw new IllegalArgumentException(
          "bloomfold.kernel must be auto, vector or scalar, but is " + wanted);
    }
    Kernel vector = vectorIfCompiled();
    if (vector == null && wanted.equals("vector")) {
      throw new IllegalStateException(
          "bloomfold.kernel=vector needs --add-modules=jdk.incubator.vector, the C2 compiler and"
              + " 256-bit vectors");
    }
    return vector != null ? vector : new ScalarKernel();
  }

  /** Vector code that C2 does not compile to vector instructions is far slower than scalar code. */
  private static @Nullable Kernel vectorIfCompiled() {
    String mode = System.getProperty("java.vm.info", "");
    if (mode.contains("emulated-client") || mode.contains("interpreted")) {
      return null;
    }
    try {
      return VectorOps.fitTheCpu() ? new VectorKernel() : null;
    } catch (LinkageError moduleAbsent) {
      return null;
    }
  }
}
