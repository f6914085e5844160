package io.bloomfold.cli;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The {@code bloomfold} command. */
@Command(
    name = "bloomfold",
    description = "Bloom filters for data jobs.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT)
public final class Main {
  private static final List<Class<? extends Subcommand>> COMMANDS =
      List.of(
          DedupCommand.class,
          StateCommand.class,
          JoinCommand.class,
          ReportCommand.class,
          BuildCommand.class,
          QueryCommand.class,
          AddCommand.class,
          RemoveCommand.class,
          MergeCommand.class,
          UniqCommand.class,
          InspectCommand.class,
          SizeCommand.class,
          ExportCommand.class,
          ImportCommand.class,
          ClasspathCommand.class,
          CompletionCommand.class);

  @Option(
      names = "--verbose",
      scope = ScopeType.INHERIT,
      description = "Show Spark's log, and the stack trace of a failure.")
  private boolean verbose;

  private Main() {}

  /** Runs a command, and exits with 0 on success, 2 on wrong usage and 1 on any other failure. */
  public static void main(String[] arguments) {
    VectorModule.load();
    Console console =
        new Console(
            new FileInputStream(FileDescriptor.in),
            new StandardOutput(),
            new PrintWriter(System.err, true, StandardCharsets.UTF_8),
            Boolean.getBoolean("bloomfold.terminal"));
    FailureReport.reportSignals(console);
    System.exit(run(console, arguments));
  }

  static int run(Console console, String... arguments) {
    Main main = new Main();
    CommandLine line = new CommandLine(main);
    needed(arguments).forEach(line::addSubcommand);
    line.getSubcommands().values().forEach(each -> each.<Subcommand>getCommand().console = console);
    line

        // A file's name may start with "@".
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOut(new PrintWriter(console.out(), true, StandardCharsets.UTF_8))
        .setErr(console.err())
        .setParameterExceptionHandler((e, given) -> FailureReport.reportUsage(e, console))
        .setExecutionExceptionHandler(
            (e, at, parsed) -> FailureReport.report(e, operands(parsed), main.verbose, console))
        .setExecutionStrategy(
            parsed -> {
              configureLogs(main.verbose);
              return new CommandLine.RunLast().execute(parsed);
            });
    try {
      return line.execute(arguments);
    } catch (Error e) {
      return FailureReport.report(e, operands(line.getParseResult()), main.verbose, console);
    }
  }

  /** Reading the options of every command would take a tenth of a second. */
  private static List<Class<? extends Subcommand>> needed(String[] arguments) {
    for (Class<? extends Subcommand> type : COMMANDS) {
      if (arguments.length > 0
          && type != CompletionCommand.class
          && type.getAnnotation(Command.class).name().equals(arguments[0])) {
        return List.of(type);
      }
    }
    return COMMANDS;
  }

  /** Returns the arguments that are not options, which for most commands are the input files. */
  private static List<String> operands(@Nullable ParseResult parsed) {
    if (parsed == null) {
      return List.of();
    }
    return parsed.hasSubcommand()
        ? operands(parsed.subcommand())
        : parsed.matchedPositionalsSet().stream()
            .flatMap(one -> one.originalStringValues().stream())
            .toList();
  }

  private static void configureLogs(boolean verbose) {
    if (!verbose && System.getProperty("log4j2.configurationFile") == null) {
      // Starting Log4j, only to say nothing, would take a third of a second.
      System.setProperty("slf4j.internal.verbosity", "WARN");
      System.setProperty("slf4j.provider", "org.slf4j.helpers.NOP_FallbackServiceProvider");
    }
    System.setProperty("bloomfold.log.level", verbose ? "info" : "off");
    System.getProperties()
        .putIfAbsent("log4j2.configurationFile", "classpath:io/bloomfold/cli/log4j2.properties");
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"bloomfold " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
