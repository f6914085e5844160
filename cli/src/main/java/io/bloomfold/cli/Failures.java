package io.bloomfold.cli;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;

/** Turns a failure into one line that names its cause, and into an exit code. */
final class Failures {
  private Failures() {}

  static int reportUsage(ParameterException e, Console console) {
    String command = e.getCommandLine().getCommandSpec().qualifiedName();
    console.err().println("bloomfold: " + e.getMessage() + " (see '" + command + " --help')");
    return ExitCode.USAGE;
  }

  static int report(Throwable failure, boolean verbose, Console console) {
    console.status("");
    if (failure instanceof ClosedOutput) {
      return ExitCode.OK;
    }
    if (verbose) {
      failure.printStackTrace(console.err());
    }
    console.err().println("bloomfold: " + describe(failure).lines().findFirst().orElse(""));
    return ExitCode.SOFTWARE;
  }

  /** Spark wraps what a task threw; the outermost I/O error in there is the one with the path. */
  private static String describe(Throwable failure) {
    List<Throwable> chain = Stream.iterate(failure, Objects::nonNull, Throwable::getCause).toList();
    if (chain.stream().anyMatch(OutOfMemoryError.class::isInstance)) {
      return "out of memory; give the JVM more, as in JAVA_OPTS=-Xmx8g";
    }
    Throwable cause =
        chain.stream()
            .filter(IOException.class::isInstance)
            .findFirst()
            .orElse(chain.get(chain.size() - 1));
    if (cause instanceof NoSuchFileException missing && missing.getReason() == null) {
      return missing.getFile() + ": no such file or directory";
    } else if (cause instanceof AccessDeniedException denied) {
      return denied.getFile() + ": permission denied";
    }
    return Objects.requireNonNullElse(cause.getMessage(), cause.toString());
  }
}
