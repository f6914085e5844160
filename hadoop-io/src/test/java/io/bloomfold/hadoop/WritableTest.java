package io.bloomfold.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomfold.BitmapFilter;
import io.bloomfold.BloomFilter;
import io.bloomfold.ConcurrentBloomFilter;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.FilterFormatException;
import io.bloomfold.KeyType;
import io.bloomfold.ScalableBloomFilter;
import io.bloomfold.Shape;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.FilterBytes;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.util.ReflectionUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WritableTest {
  private final Configuration conf = new Configuration();

  @TempDir private File folder;

  static List<Filter> everyKind(int keys) {
    List<Filter> filters =
        List.of(
            BloomFilter.create(keys, 0.01),
            CountingBloomFilter.create(keys, 0.01),
            ScalableBloomFilter.create(100, 0.01),
            ConcurrentBloomFilter.create(keys, 0.01),
            BitmapFilter.create());
    filters.forEach(
        filter ->
            Access.get().addAll(filter, LongStream.range(0, keys).toArray(), KeyType.INTEGER));
    return filters;
  }

  private SequenceFile.Writer writer(Class<?> values, SequenceFile.CompressionType compression)
      throws IOException {
    return SequenceFile.createWriter(
        conf,
        SequenceFile.Writer.file(new Path(folder + "/filters")),
        SequenceFile.Writer.keyClass(NullWritable.class),
        SequenceFile.Writer.valueClass(values),
        SequenceFile.Writer.compression(compression));
  }

  private SequenceFile.Reader reader() throws IOException {
    return new SequenceFile.Reader(conf, SequenceFile.Reader.file(new Path(folder + "/filters")));
  }

  @ParameterizedTest
  @EnumSource(SequenceFile.CompressionType.class)
  void oneReusedObjectCarriesEveryKindThroughASequenceFile(SequenceFile.CompressionType compression)
      throws IOException {
    List<Filter> filters = everyKind(5000);
    FilterWritable reused = new FilterWritable();
    try (SequenceFile.Writer writer = writer(FilterWritable.class, compression)) {
      for (Filter filter : filters) {
        reused.set(filter);
        writer.append(NullWritable.get(), reused);
      }
    }
    List<Filter> read = new ArrayList<>();
    try (SequenceFile.Reader reader = reader()) {
      while (reader.next(NullWritable.get(), reused)) {
        read.add(reused.get());
      }
    }
    assertThat(read).isEqualTo(filters);
  }

  @Test
  void everyWriteGivesTheStoredBytesAndAReadTakesNoMore() throws IOException {
    Filter filter = everyKind(100).get(0);
    FilterWritable writable = new FilterWritable(filter);
    try (RandomAccessFile file = new RandomAccessFile(new File(folder, "twice"), "rw")) {
      writable.write(file);
      writable.write(file);
      assertThat(WritableUtils.toByteArray(writable)).startsWith(FilterBytes.of(filter));
      file.seek(0);
      writable.readFields(file);
      assertThat(file.getFilePointer()).isEqualTo(file.length() / 2);
      assertThat(writable.get()).isEqualTo(filter);
      file.setLength(file.length() - 1);
      assertThatIOException().isThrownBy(() -> writable.readFields(file));
      assertThatIllegalStateException().isThrownBy(writable::get);
    }
  }

  @Test
  void slicesCarryFiltersOneAfterAnother() throws IOException {
    assertSlicesCarry(everyKind(1_000_000));
  }

  @Test
  void aMissingSliceIsNamed() throws IOException {
    List<FilterSliceWritable> slices = new ArrayList<>();
    FilterSliceWritable.split(
        everyKind(1_000_000).get(1), slice -> slices.add(WritableUtils.clone(slice, conf)));
    slices.remove(2);
    Iterator<FilterSliceWritable> rest = slices.iterator();
    assertThatIOException()
        .isThrownBy(
            () ->
                FilterSliceWritable.join(
                    into -> ReflectionUtils.copy(conf, rest.next(), into) != null))
        .withMessageContaining("expected slice 2");
    assertThatThrownBy(() -> FilterSliceWritable.join(into -> false))
        .isInstanceOf(FilterFormatException.class);
  }

  @Tag("large")
  @Test
  void slicesCarryWhatARecordCannot() throws IOException {
    BloomFilter filter = BloomFilter.create(Shape.ofBlocks(1, 9L << 23, 1));
    filter.addAll(LongStream.range(0, 30_000_000).toArray());
    assertThatIOException()
        .isThrownBy(() -> new FilterWritable(filter).write(new DataOutputBuffer()))
        .withMessageContaining("FilterSliceWritable");
    assertSlicesCarry(List.of(filter));
    assertThat(new File(folder, "filters").length()).isGreaterThan(1L << 31);
  }

  private void assertSlicesCarry(List<Filter> filters) throws IOException {
    try (SequenceFile.Writer writer =
        writer(FilterSliceWritable.class, SequenceFile.CompressionType.NONE)) {
      for (Filter filter : filters) {
        FilterSliceWritable.split(filter, slice -> writer.append(NullWritable.get(), slice));
      }
    }
    try (SequenceFile.Reader reader = reader()) {
      for (Filter filter : filters) {
        assertThat(FilterSliceWritable.join(slice -> reader.next(NullWritable.get(), slice)))
            .isEqualTo(filter);
      }
    }
  }
}
