package io.bloomfold.examples;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import redis.clients.jedis.Jedis;

/**
 * A {@code redis-server} of this program's own, on a free port of 127.0.0.1, which saves nothing.
 */
final class LocalRedis implements AutoCloseable {
  private static final String HOST = "127.0.0.1";

  private final int port;
  private final Process server;

  LocalRedis() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    server =
        new ProcessBuilder("redis-server", "--bind", HOST, "--port", "" + port, "--save", "")
            .start();
    if (server.inputReader().lines().noneMatch(line -> line.contains("Ready to accept"))) {
      throw new IOException("redis-server did not start on port " + port);
    }
  }

  Jedis connect() {
    return new Jedis(HOST, port);
  }

  @Override
  public void close() {
    server.destroy();
  }
}
