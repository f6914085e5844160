package io.bloomfold.cli.internal.formats.parquet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.Objects;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * What a file's writer noted in the footer about a column, beyond its Parquet type: Arrow a time
 * zone or a duration's unit, Spark an interval or a user-defined type.
 *
 * @param rawName the bytes of its name in a header of CSV, which may be in any encoding
 */
public record WriterNotes(
    @Nullable Field arrow, @Nullable JsonNode spark, @Nullable String rawName) {
  static final WriterNotes NONE = new WriterNotes(null, null, null);
  static final String SPARK_SCHEMA = "org.apache.spark.sql.parquet.row.metadata";

  /** Returns the notes on the column's parts, which say only whether Spark wrote them. */
  WriterNotes ofParts() {
    return new WriterNotes(
        null, spark == null ? null : JsonNodeFactory.instance.objectNode(), null);
  }

  /** Returns the notes that hold for two files. */
  WriterNotes sharedWith(WriterNotes other) {
    boolean sameArrow =
        arrow != null && other.arrow != null && ArrowSchemas.same(arrow, other.arrow);
    JsonNode both = null;
    if (spark != null && other.spark != null) {
      both = Objects.equals(spark.get("type"), other.spark.get("type")) ? spark : ofParts().spark;
    }
    return new WriterNotes(sameArrow ? arrow : null, both, null);
  }

  /** Returns what the integers of a column of durations count, or nothing for another column. */
  String duration() {
    if (arrow != null && arrow.getType() instanceof ArrowType.Duration duration) {
      return "duration by the " + duration.getUnit();
    }
    return interval() == null ? "" : interval().typeName();
  }

  /** Returns the type of one of Spark's intervals, which Parquet stores as plain integers. */
  @Nullable DataType interval() {
    return spark != null && spark.path("type").asText().startsWith("interval ")
        ? DataType.fromJson(spark.path("type").toString())
        : null;
  }
}
