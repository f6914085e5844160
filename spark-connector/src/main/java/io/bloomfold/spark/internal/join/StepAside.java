package io.bloomfold.spark.internal.join;

/** Says why the plain join runs. */
public final class StepAside extends Exception {
  private static final long serialVersionUID = 1;

  StepAside(String reason) {
    super(reason, null, false, false);
  }
}
