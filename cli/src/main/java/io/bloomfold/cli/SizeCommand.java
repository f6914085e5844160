package io.bloomfold.cli;

import io.bloomfold.Shape;
import io.bloomfold.hadoop.internal.options.Numbers;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "size", description = "Show the size of a plain filter, without building it.")
final class SizeCommand extends Subcommand {
  @Option(
      names = "--expected",
      paramLabel = "N",
      required = true,
      converter = Numbers.Count.class,
      description = "The number of distinct keys.")
  private long expected;

  @Option(
      names = "--fpp",
      paramLabel = "P",
      converter = Numbers.Rate.class,
      description = "The false-positive rate (default: 0.01).")
  private double fpp = 0.01;

  @Option(names = "--json", description = "Print one JSON object.")
  private boolean json;

  @Override
  void run() throws IOException {
    Shape shape = Shape.of(expected, fpp);
    new Facts()
        .put("expectedKeys", "expected keys", expected)
        .put("fpp", "promised rate", fpp)
        .put("sizeInBytes", "size in bytes", shape.sizeInBytes())
        .put(
            "bitsPerKey",
            "bits per key",
            (double) shape.sizeInBytes() * Byte.SIZE / Math.max(1, expected))
        .put("blocks", "blocks", shape.blocks())
        .put("rounds", "rounds", shape.rounds())
        .print(json, console);
  }
}
