package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.join.exec.JoinProbe;
import io.bloomfold.spark.internal.join.exec.ProbeExec;
import io.bloomfold.spark.internal.shim.Plans;
import java.util.stream.LongStream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;

/**
 * Shows what the probes of finished stages have kept from their shuffles. It takes the rows that a
 * probe dropped to be like those that passed: if a tenth passed and became 2 MB, it saved 18 MB.
 */
final class Savings {
  private static final int TINY_BLOCK_BYTES = 4096;

  private Savings() {}

  static void show(SparkContext context, PlanNode node) {
    show(context, node, 0);
  }

  /**
   * The rows of a tiny block are outweighed by its framing, and hardly compressed. They are taken
   * at a third of their size in memory, which is about what a full block makes of them.
   */
  private static double written(ShuffleQueryStageExec stage) {
    double rows = stage.getRuntimeStatistics().sizeInBytes().doubleValue();
    double files =
        stage.mapStats().isEmpty()
            ? 0.0
            : (double) LongStream.of(stage.mapStats().get().bytesByPartitionId()).sum();
    double blocks = (double) stage.shuffle().numMappers() * stage.shuffle().numPartitions();
    return Math.min(files, rows < TINY_BLOCK_BYTES * blocks ? rows / 3 : rows);
  }

  /** Takes the bytes that a stage would have written without the probes above a node. */
  private static void show(SparkContext context, PlanNode node, double written) {
    double bytes = written;
    if (node.plan instanceof ShuffleQueryStageExec stage && stage.isMaterialized()) {
      bytes = written(stage);
    } else if (node.isBroadcast()) {
      bytes = 0;
    } else if (node.plan instanceof ProbeExec operator && node.hasRun()) {
      JoinProbe probe = operator.probe();
      long in = (long) RowEstimates.rowsIn(node);
      long out = RowEstimates.rowsOut(node).orElse(0L);
      double saved = written * Math.max(0, in - out) / Math.max(1, out);
      bytes += probe.figures().savesShuffle() ? saved : 0;
      if (probe.figures().finish((long) saved) && !(node.actual instanceof ProbeExec)) {
        Plans.report(context, probe.metrics().rowsIn(), in);
        Plans.report(context, probe.metrics().rowsOut(), out);
      }
    }
    for (PlanNode child : node.children) {
      show(context, child, bytes);
    }
  }
}
