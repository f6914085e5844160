package io.bloomfold.hadoop.internal.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableDirectoriesTest {
  private final Configuration conf = new Configuration();

  @TempDir private Path folder;

  private void write(String name, String content) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    Files.writeString(folder.resolve(name), content);
  }

  private void batch(String name, String file) throws IOException {
    write("sink/day=1/" + file, "");
    write(
        "sink/_spark_metadata/" + name,
        "v1\n{\"path\":\"file:///moved/day=1/%s\",\"size\":0,\"action\":\"add\"}".formatted(file));
  }

  private List<String> names(String argument) throws IOException {
    return new InputFiles(List.of(folder + "/" + argument), conf)
        .files().stream().map(file -> file.getPath().getName()).toList();
  }

  @ParameterizedTest
  @CsvSource({
    "_delta_log/0.json, day=1, a Delta, delta",
    ".hoodie/hoodie.properties, day=1, a Hudi, hudi",
    "metadata/v1.metadata.json, data/day=1, an Iceberg, iceberg"
  })
  void aTableIsRefusedHoweverItIsReached(String log, String partition, String kind, String format)
      throws IOException {
    write("lake/t/" + log, "");
    write("lake/t/" + partition + "/a.parquet", "");
    String inner = "lake/t/" + partition;
    for (String argument : List.of("lake/t", "lake", "lake/*", "lake/*/d*", inner, inner + "/*")) {
      assertThatIOException()
          .as(argument)
          .isThrownBy(() -> names(argument))
          .withMessageContainingAll("lake/t holds " + kind + " table", "format(\"" + format);
    }
    assertThat(names(inner + "/a.parquet")).containsExactly("a.parquet");
  }

  @Test
  void aDirectoryThatIsMerelyNamedMetadataIsRead() throws IOException {
    write("t/metadata/a.json", "");
    write("t/data/b.json", "");
    assertThat(names("t")).containsExactly("b.json", "a.json");
  }

  @Test
  void onlyTheFilesThatASinkCommittedAreRead() throws IOException {
    batch("8", "expired");
    batch("9.compact", "a");
    batch("10", "b");
    batch(".11.tmp", "uncommitted");
    for (String argument : List.of("", "sink", "s*", "sink/day=1", "sink/*/*")) {
      assertThat(names(argument)).as(argument).containsExactly("a", "b");
    }
    assertThat(names("sink/day=1/uncommitted")).containsExactly("uncommitted");
  }

  @Test
  void aSinkThatLacksAFileOrABatchIsRefused() throws IOException {
    batch("0", "a");
    batch("1", "b");
    Files.delete(folder.resolve("sink/day=1/a"));
    assertThatIOException().isThrownBy(() -> names("sink")).withMessageContaining("lists a, which");
    assertThat(names("sink/*")).containsExactly("b");
    Files.delete(folder.resolve("sink/_spark_metadata/0"));
    assertThatIOException().isThrownBy(() -> names("sink")).withMessageContaining("lacks batch 0");
    write("sink/_spark_metadata/0", "v1\n{\"path\":\"file:///cut");
    assertThatIOException().isThrownBy(() -> names("sink")).withMessageContaining("damaged entry");
  }
}
