package io.bloomfold.spark.internal.shim;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationTargetException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.jspecify.annotations.Nullable;

/**
 * An object of Iceberg or Delta. Its methods are called by name, since the user brings those
 * libraries, perhaps in a class loader that ours cannot see.
 */
public record Foreign(Object object) {
  /** Calls a method that returns another such object. */
  public Foreign get(String method, Object... arguments) {
    return new Foreign(requireNonNull(call(method, arguments)));
  }

  /** Calls a public method, and throws what that throws. */
  public @Nullable Object call(String method, Object... arguments) {
    try {
      return MethodUtils.invokeMethod(object, method, arguments);
    } catch (InvocationTargetException e) {
      return ExceptionUtils.<Object>rethrow(e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "this version of %s is not supported: it has no method %s"
              .formatted(object.getClass().getName(), method),
          e);
    }
  }
}
