package io.bloomfold.benchmarks.hadoop;

import io.bloomfold.BloomFilter;
import io.bloomfold.Shape;
import io.bloomfold.benchmarks.report.Samples;
import io.bloomfold.benchmarks.report.Table;
import io.bloomfold.hadoop.FilterWritable;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.Writable;

/** Writes a half-full filter of 100 MB into a record's buffer, and reads it back. */
public final class WritableBenchmark {
  private static final int BYTES = 100_000_000;

  private WritableBenchmark() {}

  public static void run(int rounds) throws IOException {
    BloomFilter ours = BloomFilter.create(Shape.ofBlocks(1, BYTES / 32, 1));
    ours.addAll(LongStream.range(0, 70_000_000).toArray());
    Writable theirs = halfFullHadoopFilter();
    DataOutputBuffer buffer = new DataOutputBuffer(BYTES + BYTES / 50);
    Samples oursMillis = new Samples();
    Samples theirsMillis = new Samples();
    roundTrip(new FilterWritable(ours), new FilterWritable(), buffer);
    for (int round = 0; round < rounds; round++) {
      oursMillis.add(roundTrip(new FilterWritable(ours), new FilterWritable(), buffer));
      theirsMillis.add(roundTrip(theirs, new org.apache.hadoop.util.bloom.BloomFilter(), buffer));
    }
    Table.start("Writable round trip: 100 MB", "Filter", "Milliseconds", "Ratio");
    Table.row("`FilterWritable`", oursMillis.toString(), oursMillis.ratioTo(oursMillis));
    Table.row("Hadoop's `BloomFilter`", theirsMillis.toString(), theirsMillis.ratioTo(oursMillis));
  }

  /** Reads random bits behind a real header, which takes a fraction of the time to add 83M keys. */
  private static Writable halfFullHadoopFilter() throws IOException {
    Writable filter =
        new org.apache.hadoop.util.bloom.BloomFilter(
            BYTES * Byte.SIZE, 7, org.apache.hadoop.util.hash.Hash.MURMUR_HASH);
    DataOutputBuffer stored = new DataOutputBuffer();
    filter.write(stored);
    byte[] bits = new byte[BYTES];
    new SplittableRandom(1).nextBytes(bits);
    System.arraycopy(bits, 0, stored.getData(), stored.getLength() - BYTES, BYTES);
    filter.readFields(new DataInputStream(new ByteArrayInputStream(stored.getData())));
    return filter;
  }

  private static double roundTrip(Writable from, Writable into, DataOutputBuffer buffer)
      throws IOException {
    System.gc();
    long start = System.nanoTime();
    from.write(buffer.reset());
    DataInputBuffer in = new DataInputBuffer();
    in.reset(buffer.getData(), buffer.getLength());
    into.readFields(in);
    return (System.nanoTime() - start) / 1e6;
  }
}
