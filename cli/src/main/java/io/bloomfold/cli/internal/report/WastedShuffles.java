package io.bloomfold.cli.internal.report;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Estimates which rows a finished query shuffled in vain. A join that gives 5 rows for 100 of a
 * side needed at most a twentieth of them, and if the next join keeps half of its rows, a fortieth.
 * A dedup needs to compare only the rows that repeat.
 */
final class WastedShuffles {
  /** The operators that a filter passes on its way down to a scan. */
  private static final Pattern PASSED =
      Pattern.compile(
          "WholeStageCodegen.*|InputAdapter|Project|Filter|Sort|Union|AQEShuffleRead|\\w*Exchange"
              + "|(Shuffle|Broadcast)QueryStage|\\w*ColumnarToRow|Generate|\\w*EvalPython");

  private static final Pattern GROUPING = Pattern.compile("\\w*Aggregate|Window\\w*");
  private static final Pattern LIMIT = Pattern.compile("(Collect|Local|Global)Limit");
  private static final Pattern COLUMN = Pattern.compile("#\\d+\\b|#\\d+L");
  private static final Pattern DISTINCT =
      Pattern.compile("(?s)\\w*Aggregate\\(keys?=\\[.+], functions=\\[(first\\(.*)?]\\)");

  /** What a filtered dedup shuffles for every row: a part of its hash, there and back. */
  private static final int FINGERPRINT_BYTES = 3;

  private final long query;
  private final Map<Long, Application.Shuffle> found = new HashMap<>();

  /**
   * What the operators above want of one's rows.
   *
   * @param share how many of them the joins above need
   * @param keys those of the nearest of these joins
   * @param whole whether all are read, which under a limit they are not
   */
  private record Need(double share, String keys, boolean whole) {}

  private WastedShuffles(long query) {
    this.query = query;
  }

  static Collection<Application.Shuffle> of(long query, Operator root) {
    WastedShuffles shuffles = new WastedShuffles(query);
    shuffles.visit(root, new Need(1, "", true));
    shuffles.found.values().removeIf(shuffle -> shuffle.savedBytes() <= 0);
    return shuffles.found.values();
  }

  private void visit(Operator node, Need need) {
    List<Operator> inputs = node.inputs();
    node.children().stream()
        .filter(Operator::isSubquery)
        .forEach(subquery -> visit(subquery, new Need(1, "", true)));
    if (node.join().isPresent()) {
      Operator.Join join = node.join().get();
      for (int side = 0; side < 2; side++) {
        double share = need.whole ? matching(node, join.type(), side) : 1;
        visit(inputs.get(side), new Need(need.share * share, join.keys(), need.whole));
      }
      return;
    }
    boolean shuffles = node.isShuffle();
    if (shuffles && !need.keys.isEmpty()) {
      add(node, "join", 1 - need.share, 0);
    } else if (need.whole && need.keys.isEmpty() && isDedup(node)) {
      dedup(node);
    }
    boolean passes = node.is(PASSED) || (node.is(GROUPING) && groupsBy(node, need.keys));
    boolean whole = shuffles || (need.whole && !node.is(LIMIT));
    inputs.forEach(
        input ->
            visit(input, passes ? new Need(need.share, need.keys, whole) : new Need(1, "", whole)));
  }

  /** Returns about how many of a side's rows have a match. An outer join does not tell. */
  private static double matching(Operator join, String type, int side) {
    double rows = Math.max(1, join.inputs().get(side).rows());
    double matches =
        switch (type) {
          case "Inner" -> (double) join.rows();
          case "LeftSemi" -> (double) join.rows();
          case "LeftOuter" -> side == 1 ? (double) join.rows() : rows;
          case "RightOuter" -> side == 0 ? (double) join.rows() : rows;
          case "LeftAnti" -> (double) (join.inputs().get(0).rows() - join.rows());
          default -> rows;
        };
    return Math.max(0, Math.min(1, matches / rows));
  }

  /** Looks for a join's key among the columns that come before an aggregate's functions. */
  private static boolean groupsBy(Operator node, String keys) {
    List<String> joined = COLUMN.matcher(keys).results().map(MatchResult::group).toList();
    return COLUMN
        .matcher(node.text().split("functions=", 2)[0])
        .results()
        .anyMatch(column -> joined.contains(column.group()));
  }

  private static boolean isDedup(Operator node) {
    return DISTINCT.matcher(node.text()).matches()
        || (node.info().nodeName().equals("Filter")
            && node.text().matches("(?s).*#\\d+ = 1\\).*")
            && below(node).text().startsWith("Window [row_number()"));
  }

  /** Each repeat has at most one twin. An input that is itself shuffled gets no filter. */
  private void dedup(Operator node) {
    Operator shuffle = below(node);
    while (shuffle.info().nodeName().startsWith("Window")) {
      shuffle = below(shuffle);
    }
    if (shuffle.all().filter(Operator::isShuffle).count() == 1 && shuffle.isShuffle()) {
      double repeats = 1 - (double) node.rows() / Math.max(1, shuffle.rows());
      add(shuffle, "dedup", Math.max(0, 1 - 2 * repeats), FINGERPRINT_BYTES);
    }
  }

  /** Returns the next operator below that groups, shuffles or has not just one input. */
  private static Operator below(Operator node) {
    Operator input = node.inputs().size() == 1 ? node.inputs().get(0) : node;
    return input.inputs().size() == 1 && !input.is(GROUPING) && !input.isShuffle()
        ? below(input)
        : input;
  }

  /** A shuffle with several uses saves only what all can spare. */
  private void add(Operator shuffle, String use, double inVain, int bytesPerRow) {
    long rows = shuffle.rows();
    long bytes = shuffle.metric(Operator.SHUFFLED_BYTES).orElse(0L);
    found.merge(
        shuffle.idOf(Operator.SHUFFLED_BYTES).orElseThrow(),
        new Application.Shuffle(
            query,
            use,
            shuffle.tables(),
            rows,
            Math.round(rows * inVain),
            bytes,
            Math.round(bytes * inVain) - rows * bytesPerRow),
        BinaryOperator.minBy(Comparator.comparingLong(Application.Shuffle::savedBytes)));
  }
}
