package io.bloomfold.internal.kernel;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Calls {@link VectorOps} so that Java 17 always compiles it to vector instructions.
 *
 * <p>Vector code needs ten levels of inlining below it. Where a caller's own calls have used up too
 * many of the JIT's fifteen, Java 17 allocates every vector, and a probe takes up to twenty times
 * as long. So the calls go through method handles, which the JIT inlines only if it knows them for
 * constants:
 *
 * <ul>
 *   <li>A single probe's handle comes from the end of ten nested calls. It is a constant, and the
 *       probe is inlined, exactly when there is room. Otherwise the probe is an ordinary call.
 *   <li>A batch's handle is never a constant, so its loop is always compiled by itself.
 * </ul>
 */
final class VectorKernel implements Kernel {
  /** The JIT treats a constant record's fields as constants too. */
  private record Probes(MethodHandle set, MethodHandle test, MethodHandle count) {}

  private static final Probes PROBES =
      new Probes(
          find("set", boolean.class, int.class, int.class),
          find("test", boolean.class, int.class, int.class),
          find("count", boolean.class, int.class, long[].class, int.class, int.class, long.class));

  private final MethodHandle[] loops = {
    find("setAll", void.class, int[].class, long[].class, int.class),
    find("testAll", void.class, int[].class, long[].class, boolean[].class, int.class)
  };

  @Override
  public boolean set(long[] words, int at, int hash) {
    try {
      return (boolean) depth1().set.invokeExact(words, at, hash);
    } catch (Throwable e) {
      throw Handles.unchecked(e);
    }
  }

  @Override
  public boolean test(long[] words, int at, int hash) {
    try {
      return (boolean) depth1().test.invokeExact(words, at, hash);
    } catch (Throwable e) {
      throw Handles.unchecked(e);
    }
  }

  @Override
  public boolean count(long[] planes, int at, long[] present, int to, int hash, long down) {
    try {
      return (boolean) depth1().count.invokeExact(planes, at, present, to, hash, down);
    } catch (Throwable e) {
      throw Handles.unchecked(e);
    }
  }

  @Override
  public void setAll(long[] words, int[] offsets, long[] hashes, int count) {
    try {
      loops[0].invokeExact(words, offsets, hashes, count);
    } catch (Throwable e) {
      throw Handles.unchecked(e);
    }
  }

  @Override
  public void testAll(long[] words, int[] offsets, long[] hashes, boolean[] found, int count) {
    try {
      loops[1].invokeExact(words, offsets, hashes, found, count);
    } catch (Throwable e) {
      throw Handles.unchecked(e);
    }
  }

  @Override
  public String toString() {
    return "vector";
  }

  private static Probes depth1() {
    return depth2();
  }

  private static Probes depth2() {
    return depth3();
  }

  private static Probes depth3() {
    return depth4();
  }

  private static Probes depth4() {
    return depth5();
  }

  private static Probes depth5() {
    return depth6();
  }

  private static Probes depth6() {
    return depth7();
  }

  private static Probes depth7() {
    return depth8();
  }

  private static Probes depth8() {
    return depth9();
  }

  private static Probes depth9() {
    return depth10();
  }

  private static Probes depth10() {
    return PROBES;
  }

  private static MethodHandle find(String name, Class<?> result, Class<?>... afterWords) {
    MethodType type = MethodType.methodType(result, long[].class, afterWords);
    return Handles.findStatic(MethodHandles.lookup(), VectorOps.class, name, type);
  }
}
