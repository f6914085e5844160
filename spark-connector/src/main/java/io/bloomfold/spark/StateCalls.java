package io.bloomfold.spark;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Serves Python's {@code DedupState}. */
record StateCalls(JsonNode request, Dataset<Row> rows) {
  Object run() throws IOException {
    DedupState state = state();
    String call = request.path("call").asText();
    switch (call) {
      case "write_new_rows" -> {
        return describe(
            (request.path("replace").asBoolean() ? state.replacingOutput() : state)
                .writeNewRows(rows, request.path("output").asText(), this::write, texts("key")));
      }
      case "runs" -> {
        return state.runs().stream().map(StateCalls::describe).toList();
      }
      case "size_in_bytes" -> {
        return state.sizeInBytes();
      }
      case "forget" -> state.forget(request.path("run").asInt());
      case "compact" -> state.compact();
      case "rebuild" -> state.rebuild();
      default -> throw new IllegalStateException("this jar is too old for the call " + call);
    }
    return true;
  }

  private DedupState state() {
    SparkSession spark = rows.sparkSession();
    String directory = request.path("directory").asText();
    DedupState state;
    if (request.hasNonNull("fpp")) {
      state = DedupState.approximate(spark, directory, request.path("fpp").asDouble());
    } else if (request.path("approximate").asBoolean()) {
      state = DedupState.approximate(spark, directory);
    } else {
      state = DedupState.exact(spark, directory);
    }
    return request.hasNonNull("url_rules")
        ? state.withUrlRules(UrlRules.named(request.path("url_rules").asText()))
        : state;
  }

  private void write(Dataset<Row> fresh, String directory) {
    DataFrameWriter<Row> writer = fresh.write().format(request.path("format").asText());
    JsonNode options = request.path("options");
    options.fieldNames().forEachRemaining(name -> writer.option(name, options.get(name).asText()));
    writer.partitionBy(texts("partition_by")).save(directory);
  }

  private String[] texts(String field) {
    List<String> texts = new ArrayList<>();
    request.path(field).forEach(text -> texts.add(text.asText()));
    return texts.toArray(String[]::new);
  }

  private static Map<String, Object> describe(DedupRun run) {
    return Map.ofEntries(
        Map.entry("id", run.id()),
        Map.entry("time", run.time().toEpochMilli()),
        Map.entry("output", run.output()),
        Map.entry("finished_earlier", run.finishedEarlier()),
        Map.entry("rows_in", run.rowsIn()),
        Map.entry("new_rows", run.newRows()),
        Map.entry("seen_before", run.seenBefore()),
        Map.entry("duplicates", run.duplicates()),
        Map.entry("keyless_rows", run.keylessRows()),
        Map.entry("unparsed_urls", run.unparsedUrls()),
        Map.entry("expected_lost", run.expectedLost()));
  }
}
