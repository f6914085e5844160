package io.bloomfold.cli.internal.formats.parquet;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.bloomfold.cli.internal.formats.RowSink;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopStreams;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.schema.Type;
import org.apache.spark.package$;
import org.apache.spark.sql.catalyst.InternalRow;

/** Writes rows of physical values as a Parquet file with the columns' own types. */
public final class ParquetSink implements RowSink {
  /** Spark's setting, which names the codec with or without Spark. */
  public static final String CODEC = "spark.sql.parquet.compression.codec";

  private static final long serialVersionUID = 1;

  private final byte[] footer;
  private final CompressionCodecName codec;
  private final long groupBytes;

  /** Takes the size of a row group from Parquet's setting. */
  public ParquetSink(TableSchema schema, String codec, Configuration conf) throws IOException {
    Map<String, String> notes = new TreeMap<>(schema.notes());
    describe(schema.columns(), notes);
    // This tells Spark that old dates are in today's calendar.
    notes.put("org.apache.spark.version", package$.MODULE$.SPARK_VERSION());
    this.footer = Footers.pack(schema.columns(), notes);
    this.codec = CompressionCodecName.fromConf(codec.equalsIgnoreCase("none") ? null : codec);
    this.groupBytes = ParquetOutputFormat.getLongBlockSize(conf);
  }

  @Override
  public long write(Iterator<InternalRow> rows, OutputStream out) throws IOException {
    long count = 0;
    ParquetWriter<InternalRow> writer =
        new Builder(new StreamFile(out), new RowWriter(Footers.unpack(footer)))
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
      ObjectMapper json = new ObjectMapper();
      ObjectNode schema = json.createObjectNode().put("type", "struct");
      ArrayNode fields = schema.putArray("fields");
      for (TableColumn column : columns) {
        ObjectNode field = fields.addObject();
        field.set("type", json.readTree(column.sparkType().json()));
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

  /** A stream that is open already and stays so, as the file that the writer wants to create. */
  private record StreamFile(OutputStream out) implements OutputFile {
    @Override
    public PositionOutputStream create(long blockSize) {
      return HadoopStreams.wrap(new FSDataOutputStream(CloseShieldOutputStream.wrap(out), null));
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSize) {
      return create(blockSize);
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
