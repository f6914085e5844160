package io.bloomfold.cli.internal.report;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.execution.SparkPlanInfo;
import org.apache.spark.sql.execution.metric.SQLMetricInfo;

/**
 * An operator of a logged plan.
 *
 * @param values those of the query's metrics, by their ids
 */
record Operator(SparkPlanInfo info, Map<Long, Long> values) {
  static final String SHUFFLED_BYTES = "shuffle bytes written";
  static final String INPUT_ROWS = "number of input rows";
  static final String OUTPUT_ROWS = "number of output rows";

  private static final String COMET_JOIN_ROWS = "Number of rows produced";
  private static final Pattern JOIN =
      Pattern.compile("(?s)\\w*(?:Hash|SortMerge)Join\\S* (\\[.+?], \\[.+?]), ([A-Z]\\w+).*");
  private static final Pattern FIRST_PATH = Pattern.compile("\\[[^,\\]]*/([^/,\\]]+)");

  /**
   * An equi-join.
   *
   * @param keys those of both sides, as the plan's text has them
   */
  record Join(String keys, String type) {}

  /** Returns whether its name matches, with or without the prefix that Comet gives its own. */
  boolean is(Pattern names) {
    return names.matcher(info.nodeName().replaceFirst("^Comet", "")).matches();
  }

  String text() {
    return info.simpleString();
  }

  Optional<Join> join() {
    Matcher parts = JOIN.matcher(text());
    return parts.matches() && inputs().size() == 2
        ? Optional.of(new Join(parts.group(1), parts.group(2)))
        : Optional.empty();
  }

  /** Returns its inputs, and then its subqueries. */
  List<Operator> children() {
    return asJava(info.children()).stream().map(child -> new Operator(child, values)).toList();
  }

  List<Operator> inputs() {
    return children().stream().filter(child -> !child.isSubquery()).toList();
  }

  /** A limit has a shuffle's metrics too. */
  boolean isShuffle() {
    return info.nodeName().endsWith("Exchange") && idOf(SHUFFLED_BYTES).isPresent();
  }

  boolean isSubquery() {
    return info.nodeName().contains("Subquery");
  }

  Stream<Operator> all() {
    return Stream.concat(Stream.of(this), children().stream().flatMap(Operator::all));
  }

  /** Returns the id of a metric, which all copies of an operator share. */
  Optional<Long> idOf(String metric) {
    return asJava(info.metrics()).stream()
        .filter(own -> own.name().equals(metric))
        .map(SQLMetricInfo::accumulatorId)
        .findFirst();
  }

  Optional<Long> metric(String name) {
    return idOf(name).map(values::get);
  }

  /** An operator that counts no rows passes on those of its inputs. */
  long rows() {
    return (isShuffle()
            ? Stream.of("shuffle records written")
            : Stream.of(OUTPUT_ROWS, COMET_JOIN_ROWS))
        .filter(own -> idOf(own).isPresent())
        .findFirst()
        .map(own -> metric(own).orElse(0L))
        .orElseGet(() -> inputs().stream().mapToLong(Operator::rows).sum());
  }

  /** Names the tables that it reads. */
  String tables() {
    return scans().map(Operator::table).distinct().collect(Collectors.joining(", "));
  }

  private Stream<Operator> scans() {
    return inputs().isEmpty() ? Stream.of(this) : inputs().stream().flatMap(Operator::scans);
  }

  /**
   * A scan is named like "Scan parquet db.table", or has only a path, which Comet gives in its
   * text.
   */
  private String table() {
    String name = info.nodeName().trim();
    String inText = StringUtils.substringAfter(text(), "Location:");
    Matcher path = FIRST_PATH.matcher(asJava(info.metadata()).getOrDefault("Location", inText));
    return !name.contains(".") && path.find()
        ? path.group(1)
        : name.substring(name.lastIndexOf(' ') + 1);
  }
}
