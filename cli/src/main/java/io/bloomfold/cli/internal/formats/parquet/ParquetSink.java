package io.bloomfold.cli.internal.formats.parquet;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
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
import org.apache.parquet.schema.Type;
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
    describe(columns, notes);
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

  /** Adds the notes on an output's columns to its footer. */
  private static void describe(List<TableColumn> columns, Map<String, String> footer)
      throws IOException {
    if (columns.stream().anyMatch(column -> column.notes().arrow() != null)) {
      List<Type> types = columns.stream().map(TableColumn::type).toList();
      footer.put(
          ArrowSchemas.KEY, ArrowSchemas.write(types, i -> columns.get(i).notes().arrow(), footer));
    }
    if (columns.stream().allMatch(TableColumn::isKnownToSpark)) {
      ObjectNode schema = WriterNotes.JSON.createObjectNode().put("type", "struct");
      ArrayNode fields = schema.putArray("fields");
      for (TableColumn column : columns) {
        ObjectNode field = fields.addObject();
        field.set("type", WriterNotes.JSON.readTree(column.carrier().json()));
        field.putObject("metadata");
        if (column.notes().spark() instanceof ObjectNode noted) {
          field.setAll(noted);
        }
        field.put("name", column.name());
        field.put("nullable", column.type().isRepetition(Type.Repetition.OPTIONAL));
      }
      footer.put(WriterNotes.SPARK_SCHEMA, schema.toString());
    }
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
