package io.bloomfold.cli.internal.parquet;

import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.apache.spark.sql.types.StructType;

/** Writes rows of carriers as a Parquet file with the columns' own types. */
public final class ParquetSink implements Serializable {
  private static final long serialVersionUID = 1;

  private final byte[] footer;
  private final StructType carriers;
  private final CompressionCodecName codec;
  private final long groupBytes;

  /** Takes the codec from Spark's settings, and the size of a row group from Parquet's. */
  public ParquetSink(SparkSession spark, TableSchema schema) throws IOException {
    List<TableColumn> columns = schema.columns();
    Map<String, String> notes = new TreeMap<>(schema.notes());
    WriterNotes.write(columns, notes);
    // This tells Spark that old dates are in today's calendar.
    notes.put("org.apache.spark.version", spark.version());
    footer =
        Footers.pack(
            new MessageType("schema", columns.stream().map(TableColumn::type).toList()), notes);
    carriers = TableColumn.carriers(columns);
    codec =
        CompressionCodecName.valueOf(
            new ParquetOptions(
                    scala.collection.immutable.Map$.MODULE$.<String, String>empty(),
                    spark.sessionState().conf())
                .compressionCodecClassName());
    groupBytes = ParquetOutputFormat.getLongBlockSize(spark.sparkContext().hadoopConfiguration());
  }

  /** Writes the rows, and returns their number. It leaves the stream open. */
  public long write(Iterator<InternalRow> rows, OutputStream out) throws IOException {
    FileMetaData described = Footers.unpack(footer);
    long count = 0;
    ParquetWriter<InternalRow> writer =
        new Builder(new StreamFile(out), new RowWriter(described, carriers))
            .withConf(new Configuration(false))
            .withCompressionCodec(codec)
            .withRowGroupSize(groupBytes)
            .build();
    try (writer) {
      for (; rows.hasNext(); count++) {
        writer.write(rows.next());
      }
    }
    Footers.correct(writer.getFooter(), out);
    return count;
  }

  private static final class Builder extends ParquetWriter.Builder<InternalRow, Builder> {
    private final RowWriter rows;

    Builder(OutputFile file, RowWriter rows) {
      super(file);
      this.rows = rows;
    }

    @Override
    protected Builder self() {
      return this;
    }

    @Override
    @SuppressWarnings("deprecation") // It is abstract, and its successor calls it.
    protected WriteSupport<InternalRow> getWriteSupport(Configuration conf) {
      return rows;
    }
  }

  /** A stream that is open already, as the file that Parquet's writer wants to create. */
  private static final class StreamFile extends PositionOutputStream implements OutputFile {
    private final OutputStream out;
    private long position;

    StreamFile(OutputStream out) {
      this.out = out;
    }

    @Override
    public void write(int value) throws IOException {
      out.write(value);
      position++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
      position += length;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public PositionOutputStream create(long blockSize) {
      return this;
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSize) {
      return this;
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }
}
