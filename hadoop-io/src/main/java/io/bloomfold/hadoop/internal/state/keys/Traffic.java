package io.bloomfold.hadoop.internal.state.keys;

/** Reads and writes of a state's files. On an object store each is one request. */
public record Traffic(long requests, long bytesRead, long bytesWritten) {
  public static final Traffic NONE = new Traffic(0, 0, 0);

  public Traffic plus(Traffic other) {
    return new Traffic(
        requests + other.requests, bytesRead + other.bytesRead, bytesWritten + other.bytesWritten);
  }
}
