package io.bloomfold.cli;

import io.bloomfold.KeyHash;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.lines.LineReader;
import java.io.Flushable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.util.functional.FutureIO;
import org.jspecify.annotations.Nullable;

/**
 * Prints each line that a scalable filter has not seen. The caller's thread gathers and hashes a
 * chunk of lines while another probes and prints the chunk before.
 */
final class FirstLines implements Flushable, AutoCloseable {
  /** Large enough that most inputs need few stages, and each line few probes. */
  private static final long LEAST_INITIAL_KEYS = 1_500_000;

  /** A large input may still have few different lines. */
  private static final long MOST_INITIAL_KEYS =
      Math.min(50_000_000, Runtime.getRuntime().maxMemory() / 32);

  private final ExecutorService printer = Executors.newSingleThreadExecutor();
  private final double fpp;
  private final long inputBytes;
  private final OutputStream out;
  private @Nullable ScalableBloomFilter seen;
  private Chunk filling = new Chunk();
  private Future<Chunk> printing = CompletableFuture.completedFuture(new Chunk());

  private static final class Chunk {
    static final int LINES = 1 << 13;

    final long[] hashes = new long[LINES];
    final int[] starts = new int[LINES + 1];
    final boolean[] found = new boolean[LINES];
    byte[] text = new byte[1 << 19];
    int lines;

    /** Moves the new lines together, and writes them at once. */
    Chunk print(ScalableBloomFilter seen, OutputStream out) throws IOException {
      Access.get().addHashes(seen, hashes, lines, found);
      int size = 0;
      for (int from = 0, to = 0; from < lines; from = ++to) {
        while (to < lines && !found[to]) {
          to++;
        }
        System.arraycopy(text, starts[from], text, size, starts[to] - starts[from]);
        size += starts[to] - starts[from];
      }
      out.write(text, 0, size);
      lines = 0;
      return this;
    }
  }

  /** Takes the input's size as far as it is known, from which the first stage gets its own. */
  FirstLines(double fpp, long inputBytes, OutputStream out) {
    this.fpp = fpp;
    this.inputBytes = inputBytes;
    this.out = out;
  }

  void add(LineReader line) throws IOException {
    if (filling.lines == Chunk.LINES
        || line.length() >= filling.text.length - filling.starts[filling.lines]) {
      handOver();
      filling.text =
          line.length() < filling.text.length ? filling.text : new byte[line.length() + 1];
    }
    Chunk chunk = filling;
    int start = chunk.starts[chunk.lines];
    System.arraycopy(line.bytes(), line.start(), chunk.text, start, line.length());
    chunk.text[start + line.length()] = '\n';
    chunk.hashes[chunk.lines] = KeyHash.of(line.bytes(), line.start(), line.length());
    chunk.starts[++chunk.lines] = start + line.length() + 1;
  }

  @Override
  public void flush() throws IOException {
    handOver();
    awaitPrinted();
  }

  /** Prints the lines that came before a failure, too. */
  @Override
  public void close() throws IOException {
    try {
      flush();
    } finally {
      printer.shutdown();
    }
  }

  private void handOver() throws IOException {
    Chunk full = filling;
    if (full.lines > 0) {
      if (seen == null) {
        long lines = (long) (1.05 * inputBytes * full.lines / full.starts[full.lines]);
        seen =
            ScalableBloomFilter.create(
                Math.max(LEAST_INITIAL_KEYS, Math.min(MOST_INITIAL_KEYS, lines)), fpp);
      }
      ScalableBloomFilter filter = seen;
      filling = awaitPrinted();
      printing = printer.submit(() -> full.print(filter, out));
    }
  }

  private Chunk awaitPrinted() throws IOException {
    Future<Chunk> earlier = printing;
    try {
      return FutureIO.awaitFuture(earlier);
    } catch (IOException | RuntimeException e) {
      // The failure is reported once, and nothing is printed after it.
      filling.lines = 0;
      printing = CompletableFuture.completedFuture(filling);
      throw e;
    }
  }
}
