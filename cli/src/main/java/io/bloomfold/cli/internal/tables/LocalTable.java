package io.bloomfold.cli.internal.tables;

import io.bloomfold.KeyType;
import io.bloomfold.cli.internal.formats.Format;
import io.bloomfold.cli.internal.formats.RowReader;
import io.bloomfold.cli.internal.formats.RowSink;
import io.bloomfold.cli.internal.formats.parquet.KeyBytes;
import io.bloomfold.cli.internal.formats.parquet.ParquetSink;
import io.bloomfold.cli.internal.formats.parquet.TableSchema;
import io.bloomfold.hadoop.internal.files.Disk;
import io.bloomfold.hadoop.internal.files.LineSplit;
import io.bloomfold.hadoop.internal.files.Parallel;
import io.bloomfold.hadoop.internal.files.StagingDirectory;
import io.bloomfold.hadoop.internal.state.StateBatch;
import io.bloomfold.hadoop.internal.state.keys.CompositeKey;
import io.bloomfold.internal.lines.LineReader;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** A table with a key, which this JVM reads in tasks. Their rows, in order, are the table's. */
public final class LocalTable {
  private static final int BUFFER_BYTES = 1 << 18;
  private static final int SAMPLE_ROWS = 2000;

  private final KeyedTable table;
  private final InputTable files;
  private final Configuration conf;
  private final List<List<LineSplit>> tasks;
  private final boolean forState;

  /** Takes each row's key, which is valid until it returns. A row that has none gives no bytes. */
  public interface KeyVisitor {
    void accept(byte[] bytes, int start, int length) throws IOException;

    /** Also takes {@link StateBatch.Totals#hashOfKeyless} of a row that has no key. */
    default void keyless(long hash) {}
  }

  /** Says which rows of a task are left out. */
  public interface Dropped {
    boolean has(int task, long row) throws IOException;
  }

  /**
   * Plans the tasks.
   *
   * @param forState whether the keys will be stored
   */
  public LocalTable(KeyedTable table, boolean forState, int cores) throws IOException {
    this.table = table;
    this.files = table.files();
    this.conf = files.input().conf();
    this.tasks = files.tasks(cores);
    this.forState = forState;
    for (FieldPath field : table.key()) {
      if (forState && !field.type().isUuid() && !field.type().isStorable()) {
        throw files.cannotStore(field.name(), field.type());
      }
    }
  }

  public List<String> keyNames() {
    return FieldPath.names(table.key());
  }

  /** Returns the type that a state has for each column of the key. */
  public List<KeyType> keyTypes() {
    return table.key().stream()
        .map(field -> field.type().isInteger() ? KeyType.INTEGER : KeyType.BYTES)
        .toList();
  }

  public TableSchema schema() {
    return table.schema();
  }

  public List<Integer> tasks() {
    return IntStream.range(0, tasks.size()).boxed().toList();
  }

  /** Guesses the number of rows from the first lines, unless the files count them. */
  public long estimateRows() throws IOException {
    long rows = 0;
    long bytes = 1;
    if (isOfLines() && !tasks.isEmpty()) {
      try (LineReader lines = tasks.get(0).get(0).open(conf)) {
        for (; rows < SAMPLE_ROWS && lines.next(); rows++) {
          bytes += lines.length() + 1;
        }
      }
    }
    return schema().rows().orElse(files.unpackedBytes() / (rows == 0 ? 48 : bytes / rows));
  }

  /** Reads the keys of a task's rows. */
  public void readKeys(int task, KeyVisitor visitor) throws IOException {
    for (LineSplit split : tasks.get(task)) {
      if (files.format() == Format.LINES) {
        try (LineReader lines = split.open(conf)) {
          while (lines.next()) {
            visitor.accept(lines.bytes(), lines.start(), lines.length());
          }
        }
      } else {
        readFields(split, visitor);
      }
      split.requireUnchanged(conf);
    }
  }

  /** A read of Parquet's keys leaves the other columns packed. */
  private void readFields(LineSplit split, KeyVisitor visitor) throws IOException {
    FieldPath[] key = table.key().toArray(FieldPath[]::new);
    List<FieldPath> columns =
        table.readsColumns()
            ? Stream.of(key).map(FieldPath::column).distinct().toList()
            : table.columns();
    int[] places = Stream.of(key).map(FieldPath::column).mapToInt(columns::indexOf).toArray();
    KeyBytes[] forms = Stream.of(key).map(f -> new KeyBytes(f.type())).toArray(KeyBytes[]::new);
    GenericInternalRow row = new GenericInternalRow(columns.size());
    byte[] @Nullable [] values = new byte[key.length][];
    BitSet keyless = new BitSet();
    try (RowReader rows = open(split, columns)) {
      for (long number = 0; rows.read(row); number++) {
        Arrays.setAll(values, i -> forms[i].of(key[i].valueIn(row.values()[places[i]])));
        byte[] bytes = key.length == 1 && values[0] != null ? values[0] : CompositeKey.of(values);
        visitor.accept(bytes, 0, bytes.length);
        if (bytes.length == 0 && !table.readsColumns()) {
          visitor.keyless(hash(row, columns, List.of()));
        } else if (bytes.length == 0 && forState) {
          keyless.set(Math.toIntExact(number));
        }
      }
    }
    if (!keyless.isEmpty()) {
      hashKeyless(split, keyless, visitor);
    }
  }

  /**
   * A state knows a batch again by its rows without a key, so these are hashed as the connector
   * hashes the rows of a {@link SparkTable}: all columns, and then each key that is not one.
   */
  private void hashKeyless(LineSplit split, BitSet keyless, KeyVisitor visitor) throws IOException {
    List<FieldPath> fields = new ArrayList<>(table.columns());
    table.key().stream().filter(f -> f.parent() != null || f.type().isUuid()).forEach(fields::add);
    List<UnsafeProjection> layouts =
        fields.stream()
            .map(field -> UnsafeProjection.create(new DataType[] {field.type().physicalType()}))
            .toList();
    GenericInternalRow row = new GenericInternalRow(table.columns().size());
    try (RowReader rows = open(split, table.columns())) {
      for (int number = 0; number < keyless.length() && rows.read(row); number++) {
        if (keyless.get(number)) {
          visitor.keyless(hash(row, fields, layouts));
        }
      }
    }
  }

  /** Hashes fields of a whole row. The layouts are needed only where a field is not text. */
  private static long hash(
      GenericInternalRow row, List<FieldPath> fields, List<UnsafeProjection> layouts) {
    byte[] @Nullable [] values = new byte[fields.size()][];
    for (int i = 0; i < values.length; i++) {
      Object value = fields.get(i).valueIn(row.values()[fields.get(i).column().index()]);
      if (value instanceof UTF8String text) {
        values[i] = text.getBytes();
      } else if (value != null) {
        values[i] = layouts.get(i).apply(new GenericInternalRow(new Object[] {value})).getBytes();
      }
    }
    return StateBatch.Totals.hashOfKeyless(values);
  }

  private RowReader open(LineSplit split, List<FieldPath> columns) throws IOException {
    return table.openers().apply(FieldPath.names(columns)).open(split, conf, files.warnings());
  }

  /**
   * Writes the rows that are not dropped as a draft's parts, in order, and returns their number.
   */
  public long write(Dropped dropped, Path draft, boolean printed, int threads) throws IOException {
    PartFiles parts =
        new PartFiles(
            draft, printed, files, schema(), System.getProperty(ParquetSink.CODEC, "snappy"));
    return parts.assign(
        Parallel.map(
            tasks(),
            threads,
            task -> {
              Path file = new Path(StagingDirectory.scratch(draft), "task-" + task);
              try (OutputStream out = Disk.create(file, conf)) {
                return new Tuple2<>(
                    file.getName(),
                    isOfLines()
                        ? writeLines(task, dropped, out)
                        : writeRows(task, dropped, parts.sink(!printed), out));
              }
            }));
  }

  private boolean isOfLines() {
    return files.format() == Format.LINES || files.format() == Format.JSONL;
  }

  private long writeRows(int task, Dropped dropped, RowSink sink, OutputStream out)
      throws IOException {
    RowReader.Opener all = table.openers().apply(schema().names());
    long[] row = {0};
    SplitRows.Skips skips = () -> dropped.has(task, row[0]++);
    try (SplitRows kept =
        new SplitRows(
            tasks.get(task), conf, all, table.columns().size(), files.warnings(), skips)) {
      return sink.write(kept, out);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private long writeLines(int task, Dropped dropped, OutputStream out) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    int size = 0;
    long row = 0;
    long written = 0;
    for (LineSplit split : tasks.get(task)) {
      try (LineReader lines = split.open(conf)) {
        while (lines.next()) {
          if (dropped.has(task, row++)) {
            continue;
          } else if (lines.length() >= buffer.length - size) {
            out.write(buffer, 0, size);
            size = 0;
            buffer = lines.length() < buffer.length ? buffer : new byte[lines.length() + 1];
          }
          System.arraycopy(lines.bytes(), lines.start(), buffer, size, lines.length());
          size += lines.length();
          buffer[size++] = '\n';
          written++;
        }
      }
      split.requireUnchanged(conf);
    }
    out.write(buffer, 0, size);
    return written;
  }
}
