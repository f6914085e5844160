package io.bloomfold.internal.kernel;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * Gives a string's UTF-8 bytes for hashing. An ASCII string's own array already holds them, and not
 * copying it saves a sixth of a look-up. That takes {@code --add-opens=java.base/java.lang}, which
 * every Spark JVM has.
 */
public final class Utf8 {
  private record StringHandles(
      MethodHandle value, MethodHandle isLatin1, MethodHandle hasNegatives) {}

  private static final @Nullable StringHandles INTERNALS = open();

  private Utf8() {}

  /** Returns bytes that the caller must neither change nor keep. */
  public static byte[] of(String text) {
    try {
      if (INTERNALS != null && (boolean) INTERNALS.isLatin1.invokeExact(text)) {
        byte[] bytes = (byte[]) INTERNALS.value.invokeExact(text);
        if (!(boolean) INTERNALS.hasNegatives.invokeExact(bytes, 0, bytes.length)) {
          return bytes;
        }
      }
    } catch (Throwable e) {
      throw Handles.unchecked(e);
    }
    return text.getBytes(StandardCharsets.UTF_8);
  }

  private static @Nullable StringHandles open() {
    try {
      MethodHandles.Lookup lookup =
          MethodHandles.privateLookupIn(String.class, MethodHandles.lookup());
      return new StringHandles(
          lookup.findGetter(String.class, "value", byte[].class),
          lookup.findVirtual(String.class, "isLatin1", methodType(boolean.class)),
          lookup.findStatic(
              Class.forName("java.lang.StringCoding"),
              "hasNegatives",
              methodType(boolean.class, byte[].class, int.class, int.class)));
    } catch (ReflectiveOperationException | SecurityException closed) {
      return null;
    }
  }
}
