package io.bloomfold.spark.internal.shim;

import java.util.List;
import scala.Product;

/**
 * What a Scala case class gets for free. Spark copies a node by reflection, so a class needs a
 * public constructor whose parameters match {@link #arguments()}.
 */
public interface CaseClass extends Product {
  List<Object> arguments();

  @Override
  default int productArity() {
    return arguments().size();
  }

  @Override
  default Object productElement(int index) {
    return arguments().get(index);
  }

  @Override
  default boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }
}
