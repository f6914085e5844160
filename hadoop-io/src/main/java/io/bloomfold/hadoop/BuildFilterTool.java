package io.bloomfold.hadoop;

import static java.util.Objects.requireNonNull;

import io.bloomfold.Filter;
import io.bloomfold.Shape;
import io.bloomfold.hadoop.internal.files.FilterUpdate;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.options.FilterOptions;
import io.bloomfold.internal.build.FilterSpec;
import io.bloomfold.internal.format.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

/**
 * Runs a {@link FilterJob} from {@code hadoop jar}, with the options of {@code bloomfold build}.
 * Hadoop's own options, such as {@code -D mapreduce.job.reduces=8}, come first.
 */
public final class BuildFilterTool extends Configured implements Tool {
  /** Makes a tool for {@link ToolRunner}. */
  public BuildFilterTool() {}

  /** Runs the tool, and exits with its code. */
  public static void main(String[] arguments) throws Exception {
    System.exit(ToolRunner.run(new BuildFilterTool(), arguments));
  }

  /** Returns 0 on success, 2 on wrong usage and 1 on any other failure. */
  @Override
  public int run(String[] arguments) {
    return new CommandLine(new Build(Objects.requireNonNullElseGet(getConf(), Configuration::new)))
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> {
              command.getErr().println("bloomfold: " + describe(failure, parsed));
              return ExitCode.SOFTWARE;
            })
        .execute(arguments);
  }

  /** Bloomfold's own failures explain themselves. Any other is given its type and the input. */
  private static String describe(Exception failure, ParseResult parsed) {
    boolean foreseen =
        failure instanceof IOException
            || failure instanceof IllegalArgumentException
            || failure instanceof IllegalStateException;
    return foreseen && failure.getMessage() != null
        ? failure.getMessage()
        : "cannot build a filter of %s: %s"
            .formatted(parsed.matchedPositionalValue(0, List.of()), failure);
  }

  @Command(
      name = "hadoop jar BUNDLE",
      description = "Build a plain, counting or scalable filter with MapReduce.")
  private static final class Build implements Callable<Integer> {
    private final Configuration conf;

    @Spec private @Nullable CommandSpec spec;

    @Parameters(paramLabel = "INPUT", arity = "1..*", description = "Files, directories or globs.")
    private List<String> inputs = new ArrayList<>();

    @Option(
        names = {"-o", "--output"},
        paramLabel = "FILTER",
        required = true,
        description = "The file to write or replace.")
    private String output = "";

    @Option(
        names = "--sequence-files",
        description = "Take the keys of sequence files, and not lines.")
    private boolean sequenceFiles;

    @Option(
        names = {"-h", "--help"},
        usageHelp = true,
        description = "Show this help.")
    @SuppressWarnings("UnusedVariable") // Picocli reads it.
    private boolean help;

    @Mixin private FilterOptions options = new FilterOptions();

    Build(Configuration conf) {
      this.conf = conf;
    }

    @Override
    public Integer call() throws IOException {
      CommandLine command = requireNonNull(spec).commandLine();
      options.check(command);
      if (options.spec().kind() == Kind.BITMAP) {
        throw new ParameterException(command, "a bitmap is built by bloomfold build or on Spark");
      } else if (sequenceFiles && options.takesIntegers()) {
        throw new ParameterException(
            command, "--integers is for lines; a sequence file has its own key type");
      }
      Path target = Locations.parse(output, conf);
      Path[] paths = new Path[inputs.size()];
      for (int i = 0; i < paths.length; i++) {
        paths[i] = Locations.parse(inputs.get(i), conf);
      }
      FilterJob job =
          sequenceFiles
              ? FilterJob.ofSequenceFiles(conf, paths)
              : options.takesIntegers()
                  ? FilterJob.ofIntegerLines(conf, paths)
                  : FilterJob.ofLines(conf, paths);
      FilterUpdate.apply(target, conf, () -> build(job));
      for (FilterJob.Counter counter : FilterJob.Counter.values()) {
        command.getErr().println(counter + "=" + job.counters().findCounter(counter).getValue());
      }
      return ExitCode.OK;
    }

    private Filter build(FilterJob job) throws IOException {
      FilterSpec wanted = options.spec();
      Shape shape = wanted.shape();
      return switch (wanted.kind()) {
        case SCALABLE -> job.scalable(wanted.scalable(1));
        case COUNTING ->
            shape == null
                ? job.counting(wanted.fpp(), wanted.counterBits(), wanted.policy())
                : job.counting(shape, wanted.counterBits(), wanted.policy());
        case PLAIN -> shape == null ? job.bloom(wanted.fpp()) : job.bloom(shape);
        case BITMAP, CONCURRENT -> throw new AssertionError("refused before the job was made");
      };
    }
  }
}
