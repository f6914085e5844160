package io.bloomfold.benchmarks.kernels;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.bloomfold.BloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.Shape;
import io.bloomfold.benchmarks.data.Workspace;
import io.bloomfold.benchmarks.report.Samples;
import io.bloomfold.benchmarks.report.Table;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.RunnerException;

/** Moves a 1 GiB filter, each way in turn with a plain copy of as many bytes the same way. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class StorageBenchmark {
  private static final int BYTES = 1 << 30;
  private static final int CHUNK = 1 << 18;
  private static final List<String> STEPS =
      List.of(
          "`System.arraycopy`",
          "`merge`",
          "write and sync an array",
          "`save`",
          "read into a new array",
          "`load`",
          "`Filter.map`, verified");

  private final byte[] source = new byte[BYTES];
  private final byte[] target = new byte[BYTES];
  private final BloomFilter filter = BloomFilter.create(Shape.ofBlocks(1, BYTES / 32, 1));
  private BloomFilter other;
  private Workspace workspace;
  private Path plainFile;
  private Path filterFile;
  private int step = -1;

  @Setup(Level.Trial)
  public void fill() throws IOException {
    new SplittableRandom(1).nextBytes(source);
    // Enough keys that every slice is stored whole.
    filter.addAll(new SplittableRandom(2).longs(12_000_000).toArray());
    other = filter.copy();
    workspace = new Workspace();
    plainFile = workspace.resolve("plain");
    filterFile = workspace.resolve("filter");
  }

  @Setup(Level.Iteration)
  public void nextStep() throws IOException {
    step = (step + 1) % STEPS.size();
    if (step == 0) {
      Files.deleteIfExists(plainFile);
      Files.deleteIfExists(filterFile);
    }
    System.gc();
  }

  @TearDown(Level.Trial)
  public void deleteFiles() {
    workspace.close();
  }

  @Benchmark
  public Object move() throws IOException {
    switch (step) {
      case 0 -> System.arraycopy(source, 0, target, 0, BYTES);
      case 1 -> filter.merge(other);
      case 2 -> writePlain();
      case 3 -> filter.save(filterFile);
      case 4 -> {
        return readPlain();
      }
      default -> {
        return step == 5 ? Filter.load(filterFile) : Filter.map(filterFile);
      }
    }
    return this;
  }

  private void writePlain() throws IOException {
    try (FileChannel file = FileChannel.open(plainFile, CREATE_NEW, WRITE)) {
      for (int at = 0; at < BYTES; ) {
        at += file.write(ByteBuffer.wrap(source, at, Math.min(CHUNK, BYTES - at)));
      }
      file.force(true);
    }
  }

  private byte[] readPlain() throws IOException {
    byte[] bytes = new byte[BYTES];
    try (FileChannel file = FileChannel.open(plainFile)) {
      for (int at = 0; at < BYTES; ) {
        at += file.read(ByteBuffer.wrap(bytes, at, Math.min(CHUNK, BYTES - at)));
      }
    }
    return bytes;
  }

  public static void run(int rounds) throws RunnerException {
    var options =
        Jmh.singleShots(StorageBenchmark.class, STEPS.size(), rounds * STEPS.size())
            .jvmArgsAppend("-Xms7g");
    List<Samples> times = Stream.generate(Samples::new).limit(STEPS.size()).toList();
    int shot = 0;
    for (IterationResult result : Jmh.fork(options)) {
      times.get(shot++ % STEPS.size()).add(result.getPrimaryResult().getScore() / 1e9);
    }
    Table.start("Moving 1 GiB", "Operation", "Seconds", "Ratio to the plain copy");
    for (int i = 0; i < STEPS.size(); i++) {
      Table.row(
          STEPS.get(i),
          times.get(i).toString(),
          times.get(i).ratioTo(times.get(Math.min(4, i / 2 * 2))));
    }
  }
}
