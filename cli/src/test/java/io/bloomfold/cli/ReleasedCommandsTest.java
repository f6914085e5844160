package io.bloomfold.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What ci/api does for Java. Add a line or a flag with each release, and never remove one. */
class ReleasedCommandsTest {
  @ParameterizedTest
  @CsvSource({
    "dedup, -o --output --overwrite --column --state --approximate --fpp --normalize --strip-tracking --keep-fragments --master --format --delimiter --verbose --escape --skip-lines --url-rules --keep-query-order --keep-doubled-slashes --append --table --dry-run --retention --since-last-seen --time --batch-id --conf --allow-future-time",
    "state seed, --column --approximate --fpp --retention --since-last-seen --time --batch-id --normalize --master --conf --allow-future-time",
    "state forget-keys, --column --normalize --master --conf",
    "state show, --json",
    "state forget, --help",
    "state compact, --master --time --conf --allow-future-time",
    "state rewind, --time --conf",
    "state rebuild, --master",
    "join, -o --output --overwrite --on --type --master --format --delimiter --escape --skip-lines",
    "build, -o --output --column --kind --fpp --expected --integers --counter-bits --parts --normalize --master --format --delimiter --escape --skip-lines",
    "query, --absent --integers --column --normalize --master --format -o",
    "add, --integers --column --normalize --master --format",
    "remove, --integers --skip-absent --column --normalize --master --format",
    "merge, -o --output --accept-higher-rate",
    "uniq, --fpp",
    "inspect, --json",
    "report, --json --top --conf",
    "size, --expected --fpp --json",
    "export, --help",
    "import, -o --output",
    "classpath, --help --version",
    "completion, --help"
  })
  void aCommandKeepsItsFlags(String command, String flags) {
    Run help = Run.of((Object[]) (command + " --help").split(" "));
    assertThat(help.out()).contains("bloomfold " + command);
    assertThat(help.out().split("[\\s,=\\[\\]]+")).contains(flags.split(" "));
  }
}
