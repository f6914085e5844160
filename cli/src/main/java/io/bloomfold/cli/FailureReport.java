package io.bloomfold.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;

/** Turns a failure into one line that names its cause, and into an exit code. */
final class FailureReport {
  /** What code throws when it meets input that it did not foresee. Their messages help no user. */
  private static final List<Class<? extends Throwable>> UNFORESEEN =
      List.of(
          NullPointerException.class,
          IndexOutOfBoundsException.class,
          NegativeArraySizeException.class,
          ClassCastException.class,
          StackOverflowError.class,
          LinkageError.class,
          ClassNotFoundException.class);

  private FailureReport() {}

  /** Has the JVM say "interrupted" if a signal ends it. */
  static void reportSignals(Console console) {
    Runnable hook =
        () -> {
          if (isSignalled()) {
            console.status("");
            console.err().println("bloomfold: interrupted");
          }
        };
    Runtime.getRuntime().addShutdownHook(new Thread(hook));
  }

  /**
   * The JVM runs its shutdown from a thread named after the signal. That thread is there before
   * Spark's own hook stops the jobs, whereas a flag set by another hook could come too late.
   */
  private static boolean isSignalled() {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().matches("SIG(TERM|INT|HUP) handler"));
  }

  static int reportUsage(ParameterException e, Console console) {
    String command = e.getCommandLine().getCommandSpec().qualifiedName();
    console.err().println("bloomfold: " + e.getMessage() + " (see '" + command + " --help')");
    return ExitCode.USAGE;
  }

  /**
   * Prints the line, and returns the exit code.
   *
   * @param files the command's files, to name where the failure itself names none
   */
  static int report(Throwable failure, List<String> files, boolean verbose, Console console) {
    console.status("");
    if (failure instanceof ClosedOutput) {
      return ExitCode.OK;
    }
    if (verbose) {
      failure.printStackTrace(console.err());
    }
    // After a signal, whatever fails does so because Spark is being stopped.
    if (!isSignalled()) {
      String cause = describe(failure, files).lines().findFirst().orElse("");
      console.err().println("bloomfold: " + cause);
    }
    return ExitCode.SOFTWARE;
  }

  /** Spark wraps what a task threw; the outermost I/O error in there is the one with the path. */
  private static String describe(Throwable failure, List<String> files) {
    List<Throwable> chain = Stream.iterate(failure, Objects::nonNull, Throwable::getCause).toList();
    if (chain.stream().anyMatch(OutOfMemoryError.class::isInstance)) {
      return "out of memory; give the JVM more, as in JAVA_OPTS=-Xmx8g";
    }
    Throwable root = chain.get(chain.size() - 1);
    if (root instanceof ClassNotFoundException) {
      return "a class is missing (%s); name the jars of a file system such as s3a in HADOOP_CLASSPATH"
          .formatted(root.getMessage());
    }
    for (Throwable link : chain) {
      if (link instanceof IOException && link.getMessage() != null) {
        return message(link);
      } else if (link instanceof SparkThrowable spark) {
        String condition = String.valueOf(spark.getCondition());
        if (condition.startsWith("INVALID_DRIVER_MEMORY")) {
          return "Spark needs a heap of 512 MiB or more; set JAVA_OPTS=-Xmx1g, or --driver-memory"
              + " under spark-submit";
        } else if (condition.equals("USER_RAISED_EXCEPTION")) {
          return String.valueOf(spark.getMessageParameters().get("errorMessage"));
        } else if (condition.startsWith("FAILED_READ_FILE")
            && !(link.getCause() instanceof UncheckedIOException)) {
          // The errors of our own reader name the file already, and the column too.
          return "cannot read %s: %s"
              .formatted(
                  spark.getMessageParameters().get("path"),
                  isUnforeseen(root) ? "it is damaged; --verbose shows where" : message(root));
        }
      }
    }
    if (!isUnforeseen(root)) {
      return message(root);
    }
    return "an unexpected %s%s; --verbose shows where"
        .formatted(
            root.getClass().getSimpleName(),
            files.isEmpty() ? "" : " while working on " + name(files));
  }

  /** The shell may have expanded a glob to thousands of names. */
  private static String name(List<String> files) {
    return files.size() <= 2
        ? String.join(" and ", files)
        : files.get(0) + " and " + (files.size() - 1) + " more";
  }

  private static boolean isUnforeseen(Throwable cause) {
    return cause.getMessage() == null || UNFORESEEN.stream().anyMatch(t -> t.isInstance(cause));
  }

  private static String message(Throwable cause) {
    if (cause instanceof NoSuchFileException missing && missing.getReason() == null) {
      return missing.getFile() + ": no such file or directory";
    } else if (cause instanceof AccessDeniedException denied) {
      return denied.getFile() + ": permission denied";
    }
    String message = String.valueOf(cause.getMessage());
    // Bloomfold's own writes name their file, so a bare one of these comes from Spark's.
    return message.matches("No space left on device|File too large|Disk quota exceeded")
        ? "cannot write the output or Spark's temporary files: "
            + message
            + "; JAVA_OPTS=-Dspark.local.dir=DIR moves the temporary ones"
        : message;
  }
}
