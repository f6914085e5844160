package io.bloomfold.cli;

import java.util.Locale;
import java.util.Timer;
import java.util.TimerTask;
import org.apache.hadoop.fs.FileSystem;

/**
 * On a terminal, shows how much Hadoop has read from the local disk, of what a command will read.
 */
final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 24;
  private static final long PERIOD_MILLIS = 200;

  private final Console console;
  private final Timer timer = new Timer(true);
  private boolean closed;

  ProgressBar(long totalBytes, Console console) {
    this.console = console;
    if (console.terminal()) {
      long start = System.nanoTime();
      long before = bytesRead();
      timer.schedule(
          new TimerTask() {
            @Override
            public void run() {
              show(line(bytesRead() - before, totalBytes, (System.nanoTime() - start) / 1e9));
            }
          },
          PERIOD_MILLIS,
          PERIOD_MILLIS);
    }
  }

  static String line(long read, long total, double seconds) {
    long done = Math.min(read, total);
    int filled = (int) (WIDTH * done / Math.max(1, total));
    long left = (long) Math.ceil(seconds * (total - done) / Math.max(1, done));
    return String.format(
        Locale.ROOT,
        "[%s%s] %,d of %,d MB read, %.0f MB/s, %s left",
        "#".repeat(filled),
        "-".repeat(WIDTH - filled),
        done / 1_000_000,
        total / 1_000_000,
        done / 1e6 / seconds,
        done == 0 ? "?" : String.format(Locale.ROOT, "%d:%02d", left / 60, left % 60));
  }

  @Override
  public synchronized void close() {
    timer.cancel();
    show("");
    closed = true;
  }

  private synchronized void show(String line) {
    if (!closed) {
      console.status(line);
    }
  }

  private static long bytesRead() {
    return FileSystem.getGlobalStorageStatistics().get("file").getLong("bytesRead");
  }
}
