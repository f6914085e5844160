package io.bloomfold.hadoop.internal.state.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManifestFileTest {
  private static JsonNode stateIn(String manifest) throws IOException {
    return new ObjectMapper().readTree(manifest.split("\n", 2)[1]).get("state");
  }

  /** Jackson would write any getter that a record of the model gains. */
  @Test
  void aStateIsWrittenWithTheFieldsThatTheReleaseWrote() throws IOException {
    List<Path> manifests;
    try (Stream<Path> files =
        Stream.concat(
            Files.walk(Path.of("src/test/resources/golden")),
            Files.walk(Path.of("../spark-connector/src/test/resources/golden/v2")))) {
      manifests = files.filter(file -> file.toFile().getName().startsWith("manifest-")).toList();
    }
    assertThat(manifests).isNotEmpty();
    for (Path file : manifests) {
      Manifest read = ManifestFile.read(Files.readAllBytes(file), file.toString());
      assertThat(stateIn(ManifestFile.write(read.state())))
          .isEqualTo(stateIn(Files.readString(file)));
    }
  }
}
