package io.bloomfold.hadoop.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestFormat1Test {
  @ParameterizedTest
  @ValueSource(strings = {"exact", "approximate", "integers", "composite"})
  void aGoldenManifestIsWrittenAsItWasRead(String name) throws IOException {
    Path state = Path.of("../spark-connector/src/test/resources/golden/v1", name);
    try (DirectoryStream<Path> manifests = Files.newDirectoryStream(state, "manifest-*")) {
      byte[] golden = Files.readAllBytes(manifests.iterator().next());
      assertThat(ManifestFormat1.write(ManifestFormat1.read(golden, name))).isEqualTo(golden);
    }
  }
}
