package io.bloomfold.cli;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * While this is open, a signal interrupts the current thread, and waits until that has closed it.
 */
final class Unwinding implements AutoCloseable {
  private static final int MOST_SECONDS = 10;

  private final CountDownLatch closed = new CountDownLatch(1);

  Unwinding() {
    Thread worker = Thread.currentThread();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(worker)));
  }

  @Override
  public void close() {
    closed.countDown();
  }

  private void stop(Thread worker) {
    try {
      if (closed.getCount() > 0) {
        worker.interrupt();
        closed.await(MOST_SECONDS, TimeUnit.SECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
