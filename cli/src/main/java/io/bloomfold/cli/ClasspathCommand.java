package io.bloomfold.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(name = "classpath", description = "Print the class path of Bloomfold, Spark and Hadoop.")
final class ClasspathCommand implements Callable<Integer> {
  private final Console console;

  ClasspathCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    console.println(System.getProperty("java.class.path"));
    return ExitCode.OK;
  }
}
