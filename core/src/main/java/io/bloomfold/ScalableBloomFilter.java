package io.bloomfold;

import com.esotericsoftware.kryo.DefaultSerializer;
import io.bloomfold.internal.FilterKryoSerializer;
import io.bloomfold.internal.format.BareBits;
import io.bloomfold.internal.format.FrameReader;
import io.bloomfold.internal.format.FrameWriter;
import io.bloomfold.internal.format.Header;
import io.bloomfold.internal.kernel.Block;
import io.bloomfold.internal.sizing.DistinctCounter;
import io.bloomfold.internal.table.Batch;
import io.bloomfold.internal.table.BlockArray;
import io.bloomfold.internal.table.BloomTable;
import io.bloomfold.internal.table.Estimates;
import io.bloomfold.internal.table.Slice;
import io.bloomfold.internal.table.TableStack;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter that needs no size: it grows as keys arrive, and keeps its rate at every size. A
 * key is hashed once for all of its stages, and a key that is already found causes no growth. It
 * takes about 1.5 to 5 times the memory of a plain filter sized in advance, or up to about a
 * megabyte while it is small.
 *
 * <p>An add throws {@link IllegalStateException} when the filter must grow past its memory cap. The
 * key was not added, and the filter is still usable; of a batch, the keys before it were added.
 *
 * <p>Adding is not thread-safe.
 */
@DefaultSerializer(FilterKryoSerializer.class)
public final class ScalableBloomFilter extends HashedFilter {
  private static final long serialVersionUID = 1;
  private static final int COUNTER_BLOCKS = DistinctCounter.BYTES / Block.BYTES;

  private final transient Growth growth;

  /**
   * Stages that were kept apart in a merge may share keys, so their own counts cannot be summed.
   */
  private final transient DistinctCounter distinct;

  private transient Stage[] stages;
  private transient TableStack tables;

  ScalableBloomFilter(
      Growth growth, KeyType keyType, DistinctCounter distinct, List<Stage> stages) {
    super(keyType);
    this.growth = growth;
    this.distinct = distinct;
    setStages(stages.toArray(Stage[]::new));
  }

  /**
   * Makes an empty filter that first grows after {@code initialKeys} distinct keys.
   *
   * @throws IllegalArgumentException if the count is under 1, or the rate is not between 0 and 1
   */
  public static ScalableBloomFilter create(long initialKeys, double fpp) {
    return builder(initialKeys, fpp).build();
  }

  /** Starts a filter with a budget of parts, a memory cap or a seed. */
  public static Builder builder(long initialKeys, double fpp) {
    return new Builder(initialKeys, fpp);
  }

  /** The settings of a new {@link ScalableBloomFilter}. */
  public static final class Builder {
    private final long initialKeys;
    private final double fpp;
    private int parts = 1;
    private long maxBytes = Long.MAX_VALUE;
    private long seed;

    private Builder(long initialKeys, double fpp) {
      this.initialKeys = initialKeys;
      this.fpp = fpp;
    }

    /**
     * Divides the rate among this many filters, so that merging them all keeps it. Each doubling
     * costs about 1.6 bits a key. The default is 1.
     */
    public Builder parts(int parts) {
      this.parts = parts;
      return this;
    }

    /** Caps {@link Filter#sizeInBytes()}. By default there is no cap. */
    public Builder maxBytes(long maxBytes) {
      this.maxBytes = maxBytes;
      return this;
    }

    /** Sets the seed, as {@link Shape#withSeed} does. */
    public Builder seed(long seed) {
      this.seed = seed;
      return this;
    }

    /**
     * Makes an empty filter.
     *
     * @throws IllegalArgumentException if a setting is out of range, or the first stage passes the
     *     cap
     */
    public ScalableBloomFilter build() {
      Growth growth = growth(initialKeys);
      return new ScalableBloomFilter(
          growth, KeyType.NONE, new DistinctCounter(), List.of(growth.next(List.of(), 1)));
    }

    Growth growth(long leastKeys) {
      return new Growth(Math.max(initialKeys, leastKeys), fpp, parts, maxBytes, seed);
    }
  }

  /** Reads a scalable filter, as {@link Filter#readFrom} does. */
  public static ScalableBloomFilter readFrom(InputStream in) throws IOException {
    return FilterReader.read(in, ScalableBloomFilter.class);
  }

  /** Reads a file that holds a scalable filter, as {@link Filter#load} does. */
  public static ScalableBloomFilter load(Path file) throws IOException {
    return FilterReader.load(file, ScalableBloomFilter.class);
  }

  static ScalableBloomFilter read(FrameReader reader, Header header, KeyType keyType)
      throws IOException {
    Growth growth = Growth.from(header);
    ByteArrayOutputStream sketch = new ByteArrayOutputStream(DistinctCounter.BYTES);
    BareBits.write(reader.readBlocks(COUNTER_BLOCKS), sketch);
    List<Stage> stages = Stage.readAll(reader, header);
    return new ScalableBloomFilter(
        growth, keyType, new DistinctCounter(sketch.toByteArray()), stages);
  }

  @Override
  public void writeTo(OutputStream out) throws IOException {
    BlockArray sketch = BareBits.read(COUNTER_BLOCKS, new ByteArrayInputStream(distinct.state()));
    FrameWriter.write(out, growth.header(keyType(), stages.length), sketch);
    for (Stage stage : stages) {
      stage.writeTo(out);
    }
  }

  /** Returns the promised false-positive rate. */
  public double fpp() {
    return growth.fpp();
  }

  /** Returns the number of plain filters inside. A look-up of an absent key probes each. */
  public int stageCount() {
    return stages.length;
  }

  @Override
  public boolean mightContain(long key) {
    return tables.contains(key, stages.length);
  }

  @Override
  public boolean mightContainHash(long hash) {
    return mightContain(hash);
  }

  @Override
  public boolean add(long key) {
    boolean fresh = insert(key);
    recordInteger();
    return fresh;
  }

  @Override
  public boolean addHash(long hash) {
    boolean fresh = insert(hash);
    recordBytes();
    return fresh;
  }

  /**
   * Adds every key of another filter, however it grew. Filters made with a budget of N {@linkplain
   * Builder#parts parts} can always be merged N at a time; others can as long as the rate holds.
   *
   * @throws IllegalArgumentException if the result could pass this filter's rate or memory cap, or
   *     the seeds or key types differ; then nothing has changed
   */
  public void merge(ScalableBloomFilter other) {
    List<Stage> merged = mergedStages(other);
    growth.requireWithinRate(merged);
    take(merged, other);
  }

  /**
   * Merges as {@link #merge} does, even if that breaks the promised rate. {@link #expectedFpp()}
   * gives the rate that results.
   */
  public void mergeAcceptingHigherRate(ScalableBloomFilter other) {
    take(mergedStages(other), other);
  }

  @Override
  public ScalableBloomFilter copy() {
    List<Stage> copies = Arrays.stream(stages).map(Stage::copy).toList();
    return new ScalableBloomFilter(
        growth, keyType(), new DistinctCounter(distinct.state().clone()), copies);
  }

  /** Returns the share of all stages' bits that are set, from 0 to 1. */
  public double fill() {
    long bits = Arrays.stream(stages).mapToLong(stage -> stage.table.array().bitCount()).sum();
    return (double) bits / Byte.SIZE / sizeInBytes();
  }

  /**
   * {@inheritDoc} Where merged stages share keys they share false positives too, and this is an
   * upper bound.
   */
  @Override
  public double expectedFpp() {
    double logOfRejection =
        Arrays.stream(stages).mapToDouble(stage -> Math.log1p(-Estimates.rate(stage.table))).sum();
    return Math.abs(Math.expm1(logOfRejection));
  }

  @Override
  public long approximateCount() {
    return distinct.estimate();
  }

  @Override
  public long sizeInBytes() {
    return Growth.bytes(List.of(stages));
  }

  @Override
  public long heapBytes() {
    return DistinctCounter.BYTES
        + Arrays.stream(stages).mapToLong(stage -> stage.table.array().heapBytes()).sum();
  }

  @Override
  void insertAll(KeyBatches keys, KeyType type) {
    keys.forEach((batch, done) -> insert(batch, type));
  }

  @Override
  void lookUp(Batch batch) {
    tables.contains(batch, stages.length);
  }

  /** Adds a batch's keys in order, and answers whether each was found before. */
  void insert(Batch batch, KeyType type) {
    Stage last = writableStage();
    if (last.room() < batch.size) {
      for (int i = 0; i < batch.size; i++) {
        batch.found[i] = !insert(batch.values[i]);
        record(type);
      }
      return;
    }
    tables.contains(batch, stages.length - 1);
    last.table.touch(batch);
    for (int i = 0; i < batch.size; i++) {
      batch.found[i] = batch.found[i] || !tables.add(batch.values[i]);
      last.count += batch.found[i] ? 0 : 1;
    }
    for (int i = 0; i < batch.size; i++) {
      distinct.add(batch.values[i]);
    }
    record(type);
  }

  private boolean insert(long value) {
    Stage last = writableStage();
    if (last.isFull() && !mightContain(value)) {
      last = nextStage(1);
      append(last);
    }
    // Adding a key to a stage with room also tells whether that stage had it.
    boolean fresh =
        !last.isFull() && !tables.contains(value, stages.length - 1) && tables.add(value);
    last.count += fresh ? 1 : 0;
    distinct.add(value);
    return fresh;
  }

  private void setStages(Stage[] all) {
    stages = all;
    tables =
        new TableStack(Arrays.stream(all).map(stage -> stage.table).toArray(BloomTable[]::new));
  }

  /** Adds keys that were built elsewhere into the shape of a stage that has room for them. */
  void addBuilt(DistinctCounter all, long fresh, Function<Shape, BloomFilter> build) {
    Stage last = writableStage();
    Stage stage = fresh <= last.room() ? last : nextStage(fresh);
    BloomFilter built = build.apply(stage.shape);
    if (stage == last) {
      last.table.array().merge(built.table.array(), Slice::or);
      last.count += fresh;
      setStages(stages);
    } else {
      append(new Stage(stage.shape, built.table.array(), fresh));
    }
    distinct.merge(all);
    record(built.keyType());
  }

  /** Returns the stage that takes new keys, or refuses a mapped filter. */
  private Stage writableStage() {
    Stage last = stages[stages.length - 1];
    last.table.array().requireWritable();
    return last;
  }

  private Stage nextStage(long leastKeys) {
    try {
      return growth.next(List.of(stages), leastKeys);
    } catch (IllegalArgumentException e) {
      throw new IllegalStateException("cannot grow: " + e.getMessage(), e);
    }
  }

  private void append(Stage next) {
    Stage[] more = Arrays.copyOf(stages, stages.length + 1);
    more[stages.length] = next;
    setStages(more);
  }

  private List<Stage> mergedStages(ScalableBloomFilter other) {
    stages[0].table.array().requireWritable();
    new Compatibility("merge")
        .seeds(growth.seed(), other.growth.seed())
        .keyTypes(keyType(), other.keyType());
    return growth.merge(List.of(stages), List.of(other.stages));
  }

  private void take(List<Stage> merged, ScalableBloomFilter other) {
    setStages(merged.toArray(Stage[]::new));
    distinct.merge(other.distinct);
    record(other.keyType());
  }

  /** Returns whether another filter has the same settings, key type and stages. */
  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof ScalableBloomFilter other
        && growth.equals(other.growth)
        && keyType() == other.keyType()
        && Arrays.equals(distinct.state(), other.distinct.state())
        && Arrays.equals(
            stages, other.stages, (mine, theirs) -> mine.hasSameContent(theirs) ? 0 : 1);
  }

  @Override
  public int hashCode() {
    return Objects.hash(growth, Arrays.hashCode(distinct.state()));
  }

  @Override
  public String toString() {
    return "ScalableBloomFilter[%s keys, fpp=%s, %s stages]"
        .formatted(keyType(), fpp(), stages.length);
  }
}
