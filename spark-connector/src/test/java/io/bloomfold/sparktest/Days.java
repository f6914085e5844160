package io.bloomfold.sparktest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomfold.spark.DedupState;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A crawl's days, and what came of them. */
final class Days {
  static final DedupState.Writer TEXT =
      (rows, directory) -> rows.select("url").write().text(directory);

  /** Writes from the driver, so that each of its changes is one that a test can count. */
  static final DedupState.Writer TWO_FILES =
      (rows, directory) -> {
        List<String> urls = sorted(rows);
        Configuration conf = rows.sparkSession().sessionState().newHadoopConf();
        for (int half = 0; half < 2; half++) {
          org.apache.hadoop.fs.Path part = new org.apache.hadoop.fs.Path(directory, "part-" + half);
          try (OutputStream out = part.getFileSystem(conf).create(part)) {
            for (String url : urls.subList(half * urls.size() / 2, (half + 1) * urls.size() / 2)) {
              out.write((url + "\n").getBytes(UTF_8));
            }
          }
        }
      };

  private Days() {}

  /** Returns a day's URLs: some repeated within it, and some from any earlier day. */
  static List<String> urls(int day, int size) {
    return new Random(day)
        .ints(size, 0, (day + 1) * size)
        .mapToObj(id -> "https://é.example/" + id)
        .toList();
  }

  static Dataset<Row> batch(SparkSession spark, List<String> urls) {
    return spark.createDataset(urls, Encoders.STRING()).toDF("url");
  }

  static List<String> lines(Path output) throws IOException {
    List<String> lines = new ArrayList<>();
    try (DirectoryStream<Path> parts = Files.newDirectoryStream(output, "part-*")) {
      for (Path part : parts) {
        lines.addAll(Files.readAllLines(part));
      }
    }
    return lines.stream().sorted().toList();
  }

  /** Adds URLs to those seen, and returns the ones that were new, in order. */
  static List<String> newAmong(List<String> urls, Set<String> seen) {
    return urls.stream().filter(seen::add).sorted().toList();
  }

  static List<Path> files(Path folder, String ending) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(file -> Files.isRegularFile(file) && file.toString().endsWith(ending))
          .sorted()
          .toList();
    }
  }

  static void copy(Path from, Path to) throws IOException {
    for (Path file : files(from, "")) {
      Path copy = to.resolve(from.relativize(file));
      Files.createDirectories(copy.getParent());
      Files.copy(file, copy);
    }
  }

  /** Returns the start of a day of 2026, counted from 0. */
  static Clock clock(int day) {
    return Clock.fixed(
        Instant.parse("2026-01-01T00:00:00Z").plus(Duration.ofDays(day)), ZoneOffset.UTC);
  }

  static List<String> sorted(Dataset<Row> rows) {
    return rows.select("url").as(Encoders.STRING()).collectAsList().stream().sorted().toList();
  }
}
