package io.bloomfold.cli.internal.formats.parquet;

import static java.util.Objects.requireNonNull;

import io.bloomfold.cli.internal.formats.RowReader;
import io.bloomfold.hadoop.internal.files.LineSplit;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one split of a Parquet file: all that the footer counts, or an error that names the
 * file and the column. No row is skipped by statistics or page indexes, which some writers get
 * wrong.
 */
public final class ParquetRows implements RowReader {
  private final LineSplit split;
  private final MessageType table;
  private final ParquetFileReader file;
  private final List<Type> stored;
  private final Iterator<Integer> groups;

  /** Each column's value where the file does not give one: its partition's, or null. */
  private final Object[] defaults;

  private @Nullable RecordReader<Object[]> records;
  private int group;
  private long left;

  private ParquetRows(LineSplit split, Configuration conf, MessageType table, Partitions partitions)
      throws IOException {
    this.split = split;
    this.table = table;
    Map<String, @Nullable UTF8String> constants = partitions.valuesOf(new Path(split.file()));
    defaults = table.getFields().stream().map(Type::getName).map(constants::get).toArray();
    split.requireUnchanged(conf);
    file =
        ParquetFileReader.open(
            Footers.input(split, conf),
            HadoopReadOptions.builder(conf)
                .usePageChecksumVerification(true)
                .withUseHadoopVectoredIo(false)
                .build());
    stored =
        file.getFileMetaData().getSchema().getFields().stream()
            .filter(column -> table.containsField(column.getName()))
            .filter(column -> !constants.containsKey(column.getName()))
            .toList();
    List<BlockMetaData> all = file.getRowGroups();
    groups = IntStream.range(0, all.size()).filter(i -> belongsHere(all.get(i))).iterator();
  }

  /** Returns what reads some of a table's columns, and no others. */
  public static Opener opener(List<TableColumn> columns, Partitions partitions) {
    byte[] packed = Footers.pack(columns, Map.of());
    return (split, conf, warnings) ->
        new ParquetRows(split, conf, Footers.unpack(packed).getSchema(), partitions);
  }

  @Override
  public boolean read(GenericInternalRow row) throws IOException {
    if (left == 0 && !groups.hasNext()) {
      return false;
    }
    try {
      if (left == 0) {
        group = groups.next();
        left = file.getRowGroups().get(group).getRowCount();
        records = open(stored);
      }
      Object[] values = requireNonNull(records).read();
      for (int i = 0; i < values.length; i++) {
        row.update(i, values[i] == null ? defaults[i] : values[i]);
      }
      left--;
      return true;
    } catch (IOException | RuntimeException e) {
      throw new IOException(describe(e), e);
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  /** Each row group belongs to exactly one split, even one whose offset lies outside the file. */
  private boolean belongsHere(BlockMetaData rows) {
    long middle =
        rows.getColumns().isEmpty() ? 0 : rows.getStartingPos() + rows.getCompressedSize() / 2;
    long position = Math.max(0, Math.min(middle, split.size() - 1));
    return rows.getRowCount() > 0 && position >= split.from() && position < split.to();
  }

  private RecordReader<Object[]> open(List<Type> columns) throws IOException {
    // The last row group's pages need not stay in memory beside the next one's.
    records = null;
    FileMetaData footer = file.getFileMetaData();
    MessageType wanted = new MessageType("file", columns);
    file.setRequestedSchema(wanted);
    return new ColumnIOFactory(footer.getCreatedBy())
        .getColumnIO(wanted)
        .getRecordReader(
            file.readRowGroup(group),
            new RowAssembler(wanted, table, footer.getKeyValueMetaData()));
  }

  /** Parquet's errors seldom name the column, so each is read alone until one fails. */
  private String describe(Exception failure) {
    for (Type column : stored) {
      try {
        RecordReader<Object[]> alone = open(List.of(column));
        for (long row = 0; row < file.getRowGroups().get(group).getRowCount(); row++) {
          alone.read();
        }
      } catch (IOException | RuntimeException e) {
        return "%s: the column \"%s\" cannot be read: %s"
            .formatted(split.name(), column.getName(), why(e));
      }
    }
    return split.name() + " cannot be read: " + why(failure);
  }

  private static String why(Throwable failure) {
    Throwable root = ExceptionUtils.getRootCause(failure);
    if (root instanceof ClassNotFoundException) {
      return "its codec is not supported: " + root.getMessage();
    }
    boolean bare =
        root.getMessage() == null
            || root instanceof NullPointerException
            || root instanceof IndexOutOfBoundsException
            || root instanceof NegativeArraySizeException;
    return bare ? "a page is damaged" : String.valueOf(root.getMessage());
  }
}
