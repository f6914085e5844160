package io.bloomfold.examples;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** The files in {@code data}, read plainly. */
final class Samples {
  private Samples() {}

  static List<String> urls() throws IOException {
    return Files.readAllLines(Path.of("data/urls.txt"));
  }

  static List<String> watchedVisits() throws IOException {
    Set<String> watched = Set.copyOf(Files.readAllLines(Path.of("data/watch-list.txt")));
    return Files.readAllLines(Path.of("data/visits.tsv")).stream()
        .filter(visit -> watched.contains(visit.substring(0, visit.indexOf('\t'))))
        .toList();
  }
}
