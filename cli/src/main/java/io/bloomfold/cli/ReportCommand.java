package io.bloomfold.cli;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.bloomfold.cli.internal.report.Application;
import io.bloomfold.cli.internal.report.EventLogs;
import io.bloomfold.cli.internal.report.ReportText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
    name = "report",
    description = "Show from Spark's event logs what filters would save, or what they saved.")
final class ReportCommand extends Subcommand {
  @Parameters(
      arity = "1..*",
      paramLabel = "EVENT_LOG",
      description = "A plain, compressed or rolled log, or a directory of them.")
  private List<String> logs = new ArrayList<>();

  @Option(
      names = "--json",
      description = "Print a line of JSON for each application, with all rows.")
  private boolean json;

  @Option(names = "--top", paramLabel = "N", description = "The rows of each table (default: 10).")
  private int top = 10;

  @Mixin private ConfOption settings = new ConfOption();

  @Override
  void run() throws IOException {
    if (top < 1) {
      throw new ParameterException(spec.commandLine(), "--top must be at least 1");
    }
    String gap = "";
    for (String log : logs) {
      for (Application application : EventLogs.read(log, settings.hadoopConf(), console::warn)) {
        if (json) {
          console.println(
              new ObjectMapper()
                  .writer()
                  .with(JsonWriteFeature.ESCAPE_NON_ASCII)
                  .writeValueAsString(application));
        } else {
          console.println(gap + String.join("\n", ReportText.of(application, top)));
          gap = "\n";
        }
      }
    }
  }
}
