package io.bloomfold.cli.internal.formats.parquet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.bloomfold.cli.internal.formats.RowReader;
import io.bloomfold.hadoop.internal.files.InputFiles;
import io.bloomfold.hadoop.internal.files.LineSplit;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.Parallel;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.Type;

/** Parquet files as one table, with the columns of all their footers and of their directories. */
public final class ParquetFiles {
  /** Notes on a whole table: the index and types that pandas restores, and GeoParquet's. */
  private static final Set<String> TABLE_NOTES = Set.of("pandas", "geo");

  /** Reading a footer is mostly waiting for a store, so this many are read at once. */
  private static final int THREADS = 32;

  private static final ObjectMapper JSON = new ObjectMapper();

  private final Map<String, TableColumn> columns = new LinkedHashMap<>();
  private final Map<String, String> firstFiles = new HashMap<>();
  private final Map<String, String> notes = new TreeMap<>();
  private final Partitions partitions;
  private long rows;

  /** Reads and checks the footers. The name is what the user called the files. */
  public ParquetFiles(InputFiles input, String name) throws IOException {
    List<FileStatus> files = input.files().stream().filter(file -> file.getLen() > 0).toList();
    if (files.isEmpty()) {
      throw new IOException(name + " has no Parquet file that is not empty");
    }
    for (int from = 0; from < files.size(); from += THREADS) {
      List<FileStatus> some = files.subList(from, Math.min(files.size(), from + THREADS));
      List<ParquetMetadata> footers =
          Parallel.map(some, THREADS, file -> Footers.read(LineSplit.of(file, 0, 0), input.conf()));
      for (int i = 0; i < some.size(); i++) {
        rows += Footers.rows(footers.get(i).getBlocks());
        add(Locations.display(some.get(i).getPath()), footers.get(i).getFileMetaData());
      }
    }
    partitions = Partitions.of(input, files);
    // A directory's name wins over a column of the same name in the files.
    partitions.columns().forEach(column -> columns.put(column, TableColumn.text(column)));
  }

  public TableSchema schema() {
    return new TableSchema(List.copyOf(columns.values()), notes, OptionalLong.of(rows));
  }

  /** Returns what reads the named columns, in that order. */
  public RowReader.Opener opener(List<String> names) {
    return ParquetRows.opener(names.stream().map(columns::get).toList(), partitions);
  }

  private void add(String file, FileMetaData footer) throws IOException {
    Map<String, String> stored = new HashMap<>(footer.getKeyValueMetaData());
    stored.values().removeIf(Objects::isNull);
    boolean first = columns.isEmpty();
    if (first) {
      notes.putAll(stored);
      notes.keySet().retainAll(TABLE_NOTES);
    } else if (!Objects.equals(notes.get("geo"), stored.get("geo"))) {
      // It has the bounds of one file's shapes.
      notes.remove("geo");
    }
    Map<String, WriterNotes> noted = columnNotes(stored);
    Set<String> names = new HashSet<>();
    for (Type type : footer.getSchema().getFields()) {
      String name = type.getName();
      if (!names.add(name)) {
        throw new IOException("%s has more than one column \"%s\"".formatted(file, name));
      }
      TableColumn column =
          new TableColumn(standard(file, type), noted.getOrDefault(name, WriterNotes.NONE));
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

  /** Returns a footer's notes by column. */
  private static Map<String, WriterNotes> columnNotes(Map<String, String> footer) {
    Map<String, WriterNotes> notes = new HashMap<>();
    ArrowSchemas.read(footer)
        .forEach(field -> notes.put(field.getName(), new WriterNotes(field, null, null)));
    try {
      for (JsonNode field :
          JSON.readTree(footer.getOrDefault(WriterNotes.SPARK_SCHEMA, "{}")).path("fields")) {
        String name = field.path("name").asText();
        notes.put(
            name, new WriterNotes(notes.getOrDefault(name, WriterNotes.NONE).arrow(), field, null));
      }
    } catch (IOException notJson) {
      // Spark 1 wrote another syntax, and had no type that Parquet lacks.
      return notes;
    }
    return notes;
  }

  private static Type standard(String file, Type type) throws IOException {
    try {
      return ParquetTypes.standard(type);
    } catch (IllegalArgumentException e) {
      throw new IOException(
          "%s: the column \"%s\" has a type that cannot be read: %s"
              .formatted(file, type.getName(), type.toString().replaceAll("\\s+", " ")),
          e);
    }
  }

  private TableColumn merge(TableColumn known, TableColumn column, String file) throws IOException {
    TableColumn both = MergedTypes.of(known, column);
    if (both == null) {
      throw new IOException(
          "the column \"%s\" is %s in %s but %s in %s; give it one type in all files"
              .formatted(
                  column.name(),
                  known.typeName(),
                  firstFiles.get(column.name()),
                  column.typeName(),
                  file));
    }
    return both;
  }
}
