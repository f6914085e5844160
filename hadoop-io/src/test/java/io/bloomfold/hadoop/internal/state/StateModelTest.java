package io.bloomfold.hadoop.internal.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.bloomfold.hadoop.internal.state.keys.FileCache;
import io.bloomfold.hadoop.internal.state.model.Retention;
import io.bloomfold.hadoop.internal.state.model.Run;
import io.bloomfold.hadoop.internal.state.model.State;
import io.bloomfold.hadoop.internal.state.store.DirectoryStore;
import io.bloomfold.hadoop.internal.state.store.RunArchives;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random changes to a state, each of which must agree with a map of keys. */
class StateModelTest {
  private static final int STEPS = 150;
  private static final int KEYS = 1500;

  private final Engine engine = new SmallEngine(8000);
  private final Map<String, Seen> seen = new HashMap<>();
  private final Map<Integer, Past> runs = new TreeMap<>();

  @TempDir private Path folder;
  private DirectoryStore store;
  private Random random;
  private boolean exact;
  private Retention retention;
  private long time = 1;

  private record Seen(int run, long since) {}

  private record Past(String id, long time, List<String> keys, Set<String> output) {}

  @ParameterizedTest
  @CsvSource({
    "1, true, 0, false",
    "2, true, 400, false",
    "3, true, 400, true",
    "4, false, 400, false",
    "5, false, 400, true"
  })
  void aStateAgreesWithAMap(int seed, boolean exactMode, int millis, boolean sinceLastSeen)
      throws IOException {
    store = DirectoryStore.at(folder.toString(), new Configuration());
    random = new Random(seed);
    exact = exactMode;
    retention = millis == 0 ? Retention.FOREVER : new Retention(millis, sinceLastSeen);
    record(batch());
    for (int step = 0; step < STEPS; step++) {
      switch (random.nextInt(exact ? 20 : 17)) {
        case 0, 1 -> ask(batch());
        case 2 -> repeat();
        case 3 -> FileCache.clear();
        case 4 -> changeRetentionOrCompact();
        case 17, 18 -> forgetKeys(batch());
        case 19 -> forgetRun();
        default -> record(batch());
      }
      State state = store.current().orElseThrow().state();
      store.files().requirePresent(state.files());
      assertThat(new RunArchives(store.files()).all(state))
          .extracting(Run::id)
          .containsExactlyElementsOf(runs.keySet());
    }

    ask(KeyBatch.urls(0, KEYS));
    compact();
    assertThat(store.current().orElseThrow().state().keys().entries()).isEqualTo(seen.size());
  }

  private List<String> batch() {
    int size = random.nextInt(8) == 0 ? random.nextInt(500) : random.nextInt(60);
    return random.ints(size, 0, KEYS).mapToObj(id -> KeyBatch.urls(id, id + 1).get(0)).toList();
  }

  private RunOptions options() {
    return new RunOptions(
        retention,
        Clock.fixed(Instant.ofEpochMilli(time), ZoneOffset.UTC),
        false,
        null,
        warning -> {});
  }

  private void expire() {
    seen.values().removeIf(key -> time - key.since >= retention.millis());
    runs.values().removeIf(run -> time - run.time >= retention.millis());
  }

  private Set<String> newAmong(List<String> keys) {
    return keys.stream().filter(key -> !seen.containsKey(key)).collect(Collectors.toSet());
  }

  private void record(List<String> keys) throws IOException {
    time += random.nextInt(random.nextInt(40) == 0 ? 400 : 12);
    expire();
    String id = "batch " + random.nextLong();
    KeyBatch batch = new KeyBatch(keys, exact);
    int run = new StateRun(store, engine, batch, options().withBatchId(id)).record("").run().id();

    assertThat(batch.chosen()).isEqualTo(newAmong(keys));
    runs.put(run, new Past(id, time, keys, batch.chosen()));
    for (String key : keys) {
      seen.merge(
          key,
          new Seen(run, time),
          (old, now) -> retention.sinceLastSeen() ? new Seen(old.run, time) : old);
    }
  }

  private void ask(List<String> keys) throws IOException {
    KeyBatch batch = new KeyBatch(keys, exact);
    new StateRun(store, engine, batch, options()).ask();
    assertThat(batch.chosen()).isEqualTo(newAmong(keys));
  }

  private int anyRun() {
    return List.copyOf(runs.keySet()).get(random.nextInt(runs.size()));
  }

  private void repeat() throws IOException {
    int id = anyRun();
    Past run = runs.get(id);
    KeyBatch batch = new KeyBatch(run.keys, exact);
    StateRun again = new StateRun(store, engine, batch, options().withBatchId(run.id));
    long version = store.current().orElseThrow().number();
    if (run.output.stream().allMatch(key -> seen.containsKey(key) && seen.get(key).run == id)) {
      assertThat(again.record("").finishedEarlier()).isTrue();
      assertThat(batch.chosen()).isEqualTo(run.output);
    } else {
      assertThatIOException()
          .isThrownBy(() -> again.record(""))
          .withMessageContaining("have been forgotten since");
    }
    assertThat(store.current().orElseThrow().number()).isEqualTo(version);
  }

  private void changeRetentionOrCompact() throws IOException {
    if (random.nextInt(3) == 0) {
      compact();
    } else if (!retention.equals(Retention.FOREVER)) {
      retention =
          new Retention(
              random.nextInt(200, 800), retention.sinceLastSeen() ^ (random.nextInt(3) == 0));
      record(batch());
    }
  }

  private void compact() throws IOException {
    new Maintenance(store, engine, options()).compact();
  }

  private void forgetKeys(List<String> keys) throws IOException {
    long forgotten = new StateRun(store, engine, new KeyBatch(keys, exact), options()).forgetKeys();
    assertThat(forgotten).isEqualTo(keys.stream().filter(key -> seen.remove(key) != null).count());
  }

  private void forgetRun() throws IOException {
    if (runs.size() > 1) {
      int run = anyRun();
      new Maintenance(store, engine, options()).forget(run);
      runs.remove(run);
      seen.values().removeIf(key -> key.run == run);
    }
  }
}
