package io.bloomfold.benchmarks.kernels;

import io.bloomfold.ConcurrentBloomFilter;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.ScalableBloomFilter;
import java.lang.management.ManagementFactory;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/** The filters that can be compared. */
public enum Contender {
  BLOOMFOLD("Bloomfold"),
  BATCH("Bloomfold, batches"),
  SCALAR("Bloomfold, scalar kernel"),
  SCALAR_BATCH("Bloomfold, scalar kernel, batches"),
  PLAIN_JVM("Bloomfold, without `--add-opens`"),
  READ_FLOOR("Floor: random reads"),
  HASH_FLOOR("Floor: hashing alone"),
  FASTFILTER("fastfilter `BlockedBloom`"),
  PARQUET("Parquet split block"),
  DATASKETCHES("DataSketches"),
  SPARK("Spark sketch"),
  GUAVA("Guava"),
  COUNTING("Bloomfold counting"),
  COUNTING_BATCH("Bloomfold counting, batches"),
  COUNTING_FLOOR("Floor: random reads of counters and bits"),
  COMMONS_COUNTING("commons-collections counting"),
  HADOOP_COUNTING("Hadoop counting"),
  SCALABLE("Bloomfold scalable"),
  SCALABLE_BATCH("Bloomfold scalable, batches"),
  HADOOP_DYNAMIC("Hadoop dynamic"),
  CONCURRENT("Bloomfold concurrent"),
  GUAVA_CONCURRENT("Guava");

  final String title;

  Contender(String title) {
    this.title = title;
  }

  Subject create(Keys.Form form, int keys, double fpp) {
    return switch (this) {
      case BLOOMFOLD, SCALAR, PLAIN_JVM -> new BloomfoldSubject(keys, fpp);
      case BATCH, SCALAR_BATCH -> new BatchSubject(keys, fpp);
      case READ_FLOOR -> new ReadFloor(keys, fpp);
      case HASH_FLOOR -> new HashFloor();
      case FASTFILTER -> new FastFilterSubject(keys);
      case PARQUET -> Peers.parquet(keys, fpp);
      case DATASKETCHES -> Peers.dataSketches(keys, fpp);
      case SPARK -> Peers.spark(keys, fpp);
      case GUAVA, GUAVA_CONCURRENT -> Peers.guava(form, keys, fpp);
      case COUNTING -> {
        var filter = CountingBloomFilter.create(keys, fpp);
        yield own(filter, filter::add, filter::mightContain).removing(filter::remove);
      }
      case COUNTING_BATCH -> {
        var filter = CountingBloomFilter.create(keys, fpp);
        yield new LongBatchSubject(filter, filter::addAll, filter::removeAll);
      }
      case COUNTING_FLOOR -> new CountingFloor(keys, fpp);
      case COMMONS_COUNTING -> Peers.commons(keys, fpp);
      case HADOOP_COUNTING -> Peers.hadoopCounting(keys, fpp);
      case SCALABLE -> {
        // It starts at a thousandth of its keys.
        var filter = ScalableBloomFilter.create(keys / 1000, fpp);
        yield own(filter, filter::add, filter::mightContain);
      }
      case SCALABLE_BATCH -> {
        var filter = ScalableBloomFilter.create(keys / 1000, fpp);
        yield new LongBatchSubject(filter, filter::addAll, removed -> {});
      }
      case HADOOP_DYNAMIC -> Peers.hadoopDynamic(keys, fpp);
      case CONCURRENT -> {
        var filter = ConcurrentBloomFilter.create(keys, fpp);
        yield own(filter, filter::add, filter::mightContain);
      }
    };
  }

  private static CalledSubject own(Filter filter, LongConsumer add, LongPredicate test) {
    return new CalledSubject(() -> filter.sizeInBytes() * Byte.SIZE, add, test);
  }

  void addAll(Subject subject, Keys keys) {
    if (this == CONCURRENT || this == GUAVA_CONCURRENT) {
      subject.addInTwoThreads(keys);
    } else {
      subject.addAll(keys);
    }
  }

  boolean isFloor() {
    return this == READ_FLOOR || this == HASH_FLOOR || this == COUNTING_FLOOR;
  }

  boolean removes() {
    return name().contains("COUNTING");
  }

  /** Returns the cycles of a million keys to measure. Slow ones are warm and steady sooner. */
  int cycles() {
    return switch (this) {
      case HADOOP_DYNAMIC -> 1;
      case HADOOP_COUNTING, COMMONS_COUNTING, PARQUET, DATASKETCHES, SPARK, GUAVA -> 5;
      default -> 15;
    };
  }

  /** Returns the flags of this contender's JVM: those of the parent, as in Spark, or fewer. */
  String[] jvmFlags() {
    return Stream.concat(
            ManagementFactory.getRuntimeMXBean().getInputArguments().stream(), Stream.of("-Xms1g"))
        .filter(flag -> this != PLAIN_JVM || !flag.startsWith("--add-opens"))
        .filter(flag -> !name().startsWith("SCALAR") || !flag.contains("jdk.incubator.vector"))
        .toArray(String[]::new);
  }
}
