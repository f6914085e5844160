package io.bloomfold.internal.kernel;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteOrder;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Picks the fastest kernel that this JVM and CPU can run. */
public final class Kernels {
  /** The kernel of this JVM. As a constant, it is called directly and inlined. */
  public static final Kernel ACTIVE = choose(System.getProperty("bloomfold.kernel", "auto"));

  public static final boolean IS_SCALAR = ACTIVE instanceof ScalarKernel;

  private Kernels() {}

  static Kernel choose(String wanted) {
    return choose(wanted, Kernels::compilerIsC2, ByteOrder.nativeOrder());
  }

  /**
   * Finding the compiler loads the management classes, so it is done only if the choice depends on
   * it.
   */
  static Kernel choose(String wanted, BooleanSupplier compilerIsC2, ByteOrder order) {
    if (wanted.equals("scalar")) {
      return new ScalarKernel();
    }
    if (!wanted.equals("auto") && !wanted.equals("vector")) {
      throw new IllegalArgumentException(
          "bloomfold.kernel must be auto, vector or scalar, but is " + wanted);
    }
    // The vector kernel views longs as ints, which in the other order would set other bits.
    Kernel vector = order == ByteOrder.LITTLE_ENDIAN ? vectorIfCompiled() : null;
    if (vector == null && wanted.equals("vector")) {
      throw new IllegalStateException(
          "bloomfold.kernel=vector needs --add-modules=jdk.incubator.vector, an optimizing compiler"
              + " and a little-endian CPU with 256-bit vectors");
    }
    return vector != null && (wanted.equals("vector") || compilerIsC2.getAsBoolean())
        ? vector
        : new ScalarKernel();
  }

  /** Vector code that is not compiled to vector instructions is far slower than scalar code. */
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

  /** Another compiler, such as OpenJ9's or Graal through JVMCI, may allocate each vector. */
  private static boolean compilerIsC2() {
    if (!System.getProperty("java.vm.name", "").contains("Server VM")) {
      return false;
    }
    try {
      return ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
          .getVMOption("UseJVMCICompiler")
          .getValue()
          .equals("false");
    } catch (IllegalArgumentException | LinkageError unavailable) {
      // HotSpot hides an option that cannot be set. A trimmed runtime lacks the bean.
      return true;
    }
  }
}
