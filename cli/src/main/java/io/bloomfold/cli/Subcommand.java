package io.bloomfold.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command after the word {@code bloomfold}. It succeeds unless it throws. */
@SuppressWarnings("NullAway.Init") // Main and picocli set the fields before the call.
abstract class Subcommand implements Callable<Integer> {
  Console console;
  @Spec CommandSpec spec;

  abstract void run() throws IOException;

  @Override
  public final Integer call() throws IOException {
    run();
    return ExitCode.OK;
  }
}
