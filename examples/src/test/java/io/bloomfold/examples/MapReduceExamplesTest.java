package io.bloomfold.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomfold.Filter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MapReduceExamplesTest {
  private static final Path VISITS = new Path("data/visits.tsv");
  private static final Path WATCH_LIST = new Path("data/watch-list.txt");

  @TempDir private File folder;

  private List<String> output(String name) throws IOException {
    return Files.readAllLines(folder.toPath().resolve(name + "/part-r-00000"));
  }

  @Test
  void theBuildSavesAFilterOfEveryLine() throws Throwable {
    List<Long> numbers = Printed.by(MapReduceBuild::main).numbers();
    Filter saved = Filter.load(Paths.get("target/urls.bloom"));
    assertThat(numbers).containsExactly((long) Samples.urls().size(), saved.sizeInBytes());
    assertThat(Samples.urls()).allMatch(saved::mightContain);
  }

  @Test
  void theJoinPrintsItsCounts() throws Throwable {
    List<Long> numbers = Printed.by(MapReduceJoin::main).numbers();
    long matches = Samples.watchedVisits().size();
    assertThat(numbers.get(0)).isEqualTo(matches);
    assertThat(numbers.get(1)).isBetween(970 - matches, 1000 - matches);
  }

  @Test
  void theFilteredJoinGivesThePlainJoinsRowsAndShufflesFew() throws Exception {
    Configuration conf = new Configuration();
    conf.setInt("mapreduce.client.completion.pollinterval", 20);
    Counters filtered =
        MapReduceJoin.filteredJoin(conf, VISITS, WATCH_LIST, new Path(folder + "/filtered"));
    Counters plain = MapReduceJoin.plainJoin(conf, VISITS, WATCH_LIST, new Path(folder + "/plain"));

    List<String> expected = Samples.watchedVisits();
    assertThat(output("filtered")).isNotEmpty().containsExactlyInAnyOrderElementsOf(expected);
    assertThat(output("plain")).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(filtered.findCounter(TaskCounter.REDUCE_SHUFFLE_BYTES).getValue())
        .isLessThan(plain.findCounter(TaskCounter.REDUCE_SHUFFLE_BYTES).getValue() / 5);
  }
}
