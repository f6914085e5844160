package io.bloomfold.cli;

import java.io.IOException;
import picocli.CommandLine.Command;

@Command(name = "classpath", description = "Print the class path of Bloomfold, Spark and Hadoop.")
final class ClasspathCommand extends Subcommand {

  @Override
  void run() throws IOException {
    console.println(System.getProperty("java.class.path"));
  }
}
