package io.bloomfold.sparktest;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** SeaweedFS on 127.0.0.1, behind a proxy that lets a test see and spoil each request. */
final class S3Server implements AutoCloseable {
  private static final String HOST = "127.0.0.1";
  private static final Set<String> HOP_HEADERS =
      Set.of("connection", "content-length", "expect", "host", "transfer-encoding");

  /** The proxy's own requests are anonymous. */
  private static final String USERS =
      """
      {"identities": [
        {"name": "test", "credentials": [{"accessKey": "made-up", "secretKey": "made-up"}], "actions": ["Admin"]},
        {"name": "anonymous", "actions": ["Admin"]}]}
      """;

  private final int port = freePort();

  /** Taking the server for a proxy keeps a request's host, which its signature covers. */
  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(ProxySelector.of(new InetSocketAddress(HOST, port)))
          .build();

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Process server;
  private final HttpServer proxy;
  private volatile Rule rule = (method, path) -> Fate.PASS;

  /** What becomes of a request. */
  enum Fate {
    PASS,
    /** It never arrives, and the client does not try again. */
    REFUSE,
    /** It takes effect, and the client gets an error that it tries again after. */
    LOSE_ANSWER,
    /** It succeeds in spite of its If-None-Match. */
    IGNORE_CONDITION
  }

  interface Rule {
    Fate of(String method, String path) throws Exception;
  }

  /** Starts the program that the variable WEED names, with the bucket "bucket". */
  S3Server(Path folder) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getenv("WEED"),
                "server",
                "-s3",
                "-dir=" + folder,
                "-ip=" + HOST,
                "-ip.bind=" + HOST,
                "-s3.ip.bind=" + HOST,
                "-s3.config=" + Files.writeString(folder.resolve("users.json"), USERS),
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=100",
                "-s3.port.iceberg=0",
                "-s3.port=" + port,
                "-s3.port.grpc=" + freePort()));
    for (String part : List.of("master", "volume", "filer")) {
      command.addAll(
          List.of("-" + part + ".port=" + freePort(), "-" + part + ".port.grpc=" + freePort()));
    }
    // Otherwise each answer waits 40 ms for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    proxy = HttpServer.create(new InetSocketAddress(HOST, 0), 0);
    proxy.createContext("/", this::forward);
    proxy.setExecutor(threads);
    proxy.start();
    server =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
    for (int tries = 0;
        !(accepts("/bucket/ready") || accepts("/bucket") && accepts("/bucket/ready"));
        tries++) {
      if (tries == 150 || !server.isAlive()) {
        close();
        throw new IOException(
            "SeaweedFS did not start: " + Files.readString(folder.resolve("log")));
      }
      Thread.sleep(200);
    }
  }

  /** Returns the settings with which s3a reaches this server, and nothing else. */
  Map<String, String> settings() {
    return Map.of(
        "fs.s3a.endpoint", "http://" + HOST + ":" + proxy.getAddress().getPort(),
        "fs.s3a.endpoint.region", "us-east-1",
        "fs.s3a.path.style.access", "true",
        "fs.s3a.connection.ssl.enabled", "false",
        "fs.s3a.access.key", "made-up",
        "fs.s3a.secret.key", "made-up",
        "fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
  }

  void follow(Rule next) {
    rule = next;
  }

  @Override
  public void close() {
    proxy.stop(0);
    threads.shutdownNow();
    server.destroyForcibly().onExit().join();
  }

  private boolean accepts(String path) throws InterruptedException {
    try {
      return client
              .send(
                  request(path)
                      .PUT(
                          HttpRequest.BodyPublishers.ofString(
                              path.endsWith("ready") ? "ready" : ""))
                      .build(),
                  HttpResponse.BodyHandlers.discarding())
              .statusCode()
          == 200;
    } catch (IOException notYet) {
      return false;
    }
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(
        URI.create("http://" + HOST + ":" + proxy.getAddress().getPort() + path));
  }

  private void forward(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      String method = exchange.getRequestMethod();
      Fate fate = rule.of(method, exchange.getRequestURI().toString());
      if (fate == Fate.REFUSE) {
        exchange.sendResponseHeaders(403, -1);
        return;
      }
      HttpRequest.Builder request =
          request(exchange.getRequestURI().toString())
              .method(method, HttpRequest.BodyPublishers.ofByteArray(body));
      exchange
          .getRequestHeaders()
          .forEach(
              (name, values) -> {
                if (!HOP_HEADERS.contains(name.toLowerCase(Locale.ROOT))) {
                  values.forEach(value -> request.header(name, value));
                }
              });
      if (fate == Fate.IGNORE_CONDITION
          && exchange.getRequestHeaders().containsKey("If-None-Match")) {
        client.send(
            request(exchange.getRequestURI().toString()).DELETE().build(),
            HttpResponse.BodyHandlers.discarding());
      }
      HttpResponse<byte[]> answer =
          client.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
      if (fate == Fate.LOSE_ANSWER) {
        exchange.sendResponseHeaders(500, -1);
        return;
      }
      answer.headers().map().forEach(exchange.getResponseHeaders()::put);
      exchange.getResponseHeaders().remove("Transfer-Encoding");
      exchange.sendResponseHeaders(
          answer.statusCode(), answer.body().length == 0 ? -1 : answer.body().length);
      exchange.getResponseBody().write(answer.body());
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName(HOST))) {
      return socket.getLocalPort();
    }
  }
}
