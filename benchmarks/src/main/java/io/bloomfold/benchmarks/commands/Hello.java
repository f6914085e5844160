package io.bloomfold.benchmarks.commands;

/** The least that a Java command takes. */
public final class Hello {
  private Hello() {}

  public static void main(String[] arguments) {
    System.out.println("hello");
  }
}
