package io.bloomfold.internal.build;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomfold.BloomFilter;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.KeyType;
import io.bloomfold.OverflowPolicy;
import io.bloomfold.Shape;
import io.bloomfold.internal.Access;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/**
 * Plays a framework: any split of the keys, any number of combiner runs, and attempts that fail.
 */
class BuildModelTest {
  @Property(tries = 40, seed = "5")
  void anyScheduleGivesTheSequentialFilter(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 9) int tasks,
      @ForAll @IntRange(max = 3) int combinerRuns,
      @ForAll boolean counting) {
    Random random = new Random(seed);
    long[] keys = random.longs(random.nextInt(200_000), 0, 1 + random.nextInt(100_000)).toArray();
    Recipe recipe = recipe(random, counting);
    Shards shards = Shards.of(recipe, 1 + random.nextInt(4));

    Map<Integer, List<long[]>> shuffle = new HashMap<>();
    for (int task = 0; task < tasks; task++) {
      long[] part =
          Arrays.copyOfRange(keys, keys.length * task / tasks, keys.length * (task + 1) / tasks);
      // An attempt whose output is thrown away leaves nothing behind.
      emit(shards, Arrays.copyOf(part, part.length / 2));
      emit(shards, part)
          .forEachRemaining(
              piece ->
                  shuffle
                      .computeIfAbsent(shards.shardOf(piece), shard -> new ArrayList<>())
                      .add(piece));
    }
    Assembly assembly = new Assembly(recipe);
    shuffle.forEach(
        (shard, pieces) -> {
          for (int run = 0; run < combinerRuns; run++) {
            Collections.shuffle(pieces, random);
            List<long[]> some = pieces.subList(0, random.nextInt(pieces.size() + 1));
            Iterator<long[]> combined = shards.combine(shard, List.copyOf(some).iterator());
            some.clear();
            combined.forEachRemaining(pieces::add);
          }
          shards.merge(shard, pieces.iterator()).forEachRemaining(assembly::add);
        });

    assertSequential(assembly, recipe, keys);
  }

  @Property(tries = 40, seed = "6")
  void soDoesABuildPartByPart(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 4) int parts, @ForAll boolean counting) {
    Random random = new Random(seed);
    long[] keys = random.longs(random.nextInt(200_000), 0, 1 + random.nextInt(100_000)).toArray();
    Recipe recipe = recipe(random, counting);
    Assembly assembly = new Assembly(recipe);
    for (int part = 0; part < parts; part++) {
      Shards.of(recipe, 1)
          .build(part, parts, List.of(keys).iterator())
          .forEachRemaining(assembly::add);
    }
    assertSequential(assembly, recipe, keys);
  }

  private static Recipe recipe(Random random, boolean counting) {
    Shape shape =
        Shape.ofBlocks(1, 1 + random.nextInt(20_000), 1 + random.nextInt(3))
            .withSeed(random.nextLong());
    return counting ? Recipe.counting(shape, 4, OverflowPolicy.STICK) : Recipe.plain(shape);
  }

  private static void assertSequential(Assembly assembly, Recipe recipe, long[] keys) {
    Filter expected =
        recipe.width() > 1
            ? CountingBloomFilter.create(recipe.shape(), 4, OverflowPolicy.STICK)
            : BloomFilter.create(recipe.shape());
    Access.get().addAll(expected, keys, KeyType.INTEGER);
    assertThat(assembly.finish(KeyType.INTEGER)).isEqualTo(expected);
  }

  private static Iterator<long[]> emit(Shards shards, long[] values) {
    Emitter emitter = new Emitter(shards, 0);
    emitter.add(values);
    return emitter.drain();
  }
}
