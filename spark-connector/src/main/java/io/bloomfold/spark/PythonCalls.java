package io.bloomfold.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.bloomfold.spark.internal.shim.Shim;
import io.bloomfold.spark.internal.sql.Reply;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedHint;

/**
 * How the Python package calls the Java API. A call is a hint on its input rows, with a request in
 * JSON, and gives a table with the reply. So it takes one path on classic PySpark and through
 * Connect, and no name or path is ever SQL text. The requests are not public API.
 */
final class PythonCalls {
  static final String HINT = "bloomfold_call";

  private static final ObjectMapper JSON = new ObjectMapper();

  private PythonCalls() {}

  static LogicalPlan resolve(SparkSession spark, UnresolvedHint hint) {
    // Spark 4 gives a hint a literal, Spark 3.5 the text itself, and its Connect server a column.
    Object parameter = hint.parameters().head();
    String hex =
        parameter instanceof UnresolvedAttribute column
            ? column.name()
            : String.valueOf(parameter instanceof Literal text ? text.value() : parameter);
    String request = new String(HexFormat.of().parseHex(hex), UTF_8);
    return Reply.of(spark, () -> reply(request, Shim.dataFrame(spark, hint.child())));
  }

  private static String reply(String text, Dataset<Row> rows) {
    Map<String, Object> reply;
    try {
      JsonNode request = JSON.readTree(text);
      reply =
          Map.of(
              "value",
              request.has("directory")
                  ? new StateCalls(request, rows).run()
                  : new FilterCalls(request, rows).run());
    } catch (IllegalArgumentException e) {
      reply = Map.of("invalid", String.valueOf(e.getMessage()));
    } catch (IOException | UncheckedIOException | IllegalStateException e) {
      reply = Map.of("failed", String.valueOf(e.getMessage()));
    }
    return JSON.valueToTree(reply).toString();
  }
}
