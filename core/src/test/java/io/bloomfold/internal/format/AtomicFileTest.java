package io.bloomfold.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AtomicFileTest {
  @TempDir Path folder;

  @Test
  void readersSeeTheOldFileUntilTheNewOneIsWhole() throws IOException {
    Path file = Files.writeString(folder.resolve("filter"), "old");
    AtomicFile.write(
        file,
        out -> {
          out.write('n');
          assertThat(file).hasContent("old");
        });
    assertThat(file).hasContent("n");
    assertThat(folder.toFile().list()).containsExactly("filter");
  }

  @Test
  void aFailedWriteLeavesOnlyTheOldFile() throws IOException {
    Path file = Files.writeString(folder.resolve("filter"), "old");
    AtomicFile.Content failing =
        out -> {
          out.write('n');
          throw new IOException("disk full");
        };
    assertThatThrownBy(() -> AtomicFile.write(file, failing)).hasMessage("disk full");
    assertThat(file).hasContent("old");
    assertThat(folder.toFile().list()).containsExactly("filter");
  }

  @Test
  void linksAndPermissionsSurvive() throws IOException {
    Path file = Files.writeString(folder.resolve("filter"), "old");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
    Path link = Files.createSymbolicLink(folder.resolve("link"), file);
    AtomicFile.write(link, out -> out.write('n'));
    assertThat(link).isSymbolicLink();
    assertThat(file).hasContent("n");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-r-----");
  }

  @Test
  void aPathThatCannotBeAFileIsNamed() {
    Path lost = folder.resolve("missing/filter");
    assertThatThrownBy(() -> AtomicFile.write(lost, out -> {}))
        .hasMessageContainingAll(lost.toString(), "directory does not exist");
    assertThatThrownBy(() -> AtomicFile.write(folder, out -> {}))
        .hasMessageContaining("not a regular file");
  }
}
