package io.bloomfold.cli;

import java.io.IOException;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
    name = "completion",
    description = "Print a completion script for bash or zsh: source <(bloomfold completion)")
final class CompletionCommand extends Subcommand {
  @Override
  void run() throws IOException {
    console.println(AutoComplete.bash("bloomfold", spec.root().commandLine()));
  }
}
