package io.bloomfold.cli.internal.formats.parquet;

import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT96;

import io.bloomfold.hadoop.internal.files.Locations;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.Type;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.util.SerializableConfiguration;
import scala.Tuple3;

/** What the footers of a table's files say: the columns of all of them, and the number of rows. */
public final class ParquetFiles {
  /** Notes on a whole table: the index and types that pandas restores, and GeoParquet's. */
  private static final Set<String> TABLE_NOTES = Set.of("pandas", "geo");

  private final Map<String, TableColumn> columns = new LinkedHashMap<>();
  private final Map<String, String> firstFiles = new TreeMap<>();
  private final Map<String, String> notes = new TreeMap<>();
  private final ParquetTypes types;
  private final long rows;

  /** Reads the footers, on the executors. */
  public ParquetFiles(SparkSession spark, List<Path> files, Configuration conf) throws IOException {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    Broadcast<SerializableConfiguration> shared =
        context.broadcast(new SerializableConfiguration(conf));
    List<Tuple3<String, byte[], Long>> kinds =
        context
            .parallelize(
                files.stream().map(Path::toUri).toList(),
                Math.min(files.size(), context.defaultParallelism()))
            .glom()
            .flatMap(some -> summarize(some, shared.value().value()).iterator())
            .collect();
    rows = kinds.stream().mapToLong(Tuple3::_3).sum();
    List<FileMetaData> footers = new ArrayList<>();
    for (Tuple3<String, byte[], Long> kind : kinds) {
      footers.add(Footers.unpack(kind._2()));
    }
    types = new ParquetTypes(footers.stream().anyMatch(ParquetFiles::mayHaveNanosInInt96));
    for (int i = 0; i < footers.size(); i++) {
      add(kinds.get(i)._1(), footers.get(i), i == 0);
    }
  }

  public TableSchema schema() {
    return new TableSchema(List.copyOf(columns.values()), notes);
  }

  public long rows() {
    return rows;
  }

  /** Returns a reader that gives each column as its carrier, once it has the schema. */
  public DataFrameReader reader(SparkSession spark) {
    return ParquetScan.reader(spark, types);
  }

  /** Returns, for each different schema, a file that has it, the schema, and the rows. */
  private static List<Tuple3<String, byte[], Long>> summarize(List<URI> files, Configuration conf)
      throws IOException {
    Map<List<?>, Tuple3<String, byte[], Long>> kinds = new LinkedHashMap<>();
    for (URI uri : files) {
      HadoopInputFile file = HadoopInputFile.fromPath(new Path(uri), conf);
      ParquetMetadata footer;
      try (SeekableInputStream in = file.newStream()) {
        footer = Footers.read(file, in);
      }
      Map<String, String> kept = new TreeMap<>(footer.getFileMetaData().getKeyValueMetaData());
      kept.values().removeIf(Objects::isNull);
      kept.keySet()
          .removeIf(
              key ->
                  !TABLE_NOTES.contains(key)
                      && !key.equals(ArrowSchemas.KEY)
                      && !key.equals(WriterNotes.SPARK_SCHEMA));
      // The notes of pandas count each file's rows, so they would make every file different.
      List<?> kind =
          List.of(
              footer.getFileMetaData().getSchema().toString(),
              ArrowSchemas.read(kept),
              kept.getOrDefault(WriterNotes.SPARK_SCHEMA, ""),
              kept.getOrDefault("geo", ""));
      kinds.merge(
          kind,
          new Tuple3<>(
              Locations.display(file.getPath()),
              Footers.pack(footer.getFileMetaData().getSchema(), kept),
              Footers.rows(footer.getBlocks())),
          (first, next) -> new Tuple3<>(first._1(), first._2(), first._3() + next._3()));
    }
    return List.copyOf(kinds.values());
  }

  /** Spark itself writes whole microseconds. */
  private static boolean mayHaveNanosInInt96(FileMetaData footer) {
    return !footer.getKeyValueMetaData().containsKey(WriterNotes.SPARK_SCHEMA)
        && footer.getSchema().getColumns().stream()
            .anyMatch(column -> column.getPrimitiveType().getPrimitiveTypeName() == INT96);
  }

  private void add(String file, FileMetaData footer, boolean first) throws IOException {
    Map<String, String> stored = footer.getKeyValueMetaData();
    if (first) {
      notes.putAll(stored);
      notes.keySet().retainAll(TABLE_NOTES);
    } else if (!Objects.equals(notes.get("geo"), stored.get("geo"))) {
      // It has the bounds of one file's shapes.
      notes.remove("geo");
    }
    Map<String, WriterNotes> noted = WriterNotes.read(stored);
    Set<String> names = new HashSet<>();
    for (Type type : footer.getSchema().getFields()) {
      String name = type.getName();
      if (!names.add(name)) {
        throw new IOException("%s has more than one column \"%s\"".formatted(file, name));
      }
      TableColumn column = column(file, type, noted.getOrDefault(name, WriterNotes.NONE));
      TableColumn known = columns.get(name);
      if (known == null || ParquetTypes.isUntyped(known.type())) {
        columns.put(name, first ? column : column.optional());
        firstFiles.put(name, file);
      } else {
        columns.put(name, merge(known, column, file));
      }
    }
    columns.replaceAll((name, column) -> names.contains(name) ? column : column.optional());
  }

  private TableColumn column(String file, Type type, WriterNotes noted) throws IOException {
    try {
      return carried(types.standard(type), noted);
    } catch (Exception e) {
      // Spark throws its checked AnalysisException without declaring it.
      throw new IOException(
          "%s: the column \"%s\" has a type that cannot be read: %s"
              .formatted(file, type.getName(), type.toString().replaceAll("\\s+", " ")),
          e);
    }
  }

  private TableColumn merge(TableColumn known, TableColumn column, String file) throws IOException {
    if (ParquetTypes.isUntyped(column.type())) {
      return known.optional();
    }
    Type both = types.merge(known.type(), column.type());
    if (both == null || !known.notes().duration().equals(column.notes().duration())) {
      throw new IOException(
          "the column \"%s\" is %s in %s but %s in %s; give it one type in all files"
              .formatted(
                  column.name(),
                  known.typeName(),
                  firstFiles.get(column.name()),
                  column.typeName(),
                  file));
    }
    return carried(both, known.notes().sharedWith(column.notes()));
  }

  private TableColumn carried(Type type, WriterNotes noted) {
    DataType interval = noted.interval();
    return new TableColumn(type, interval == null ? types.carrier(type) : interval, noted);
  }
}
