package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.join.ProvedBounds.Source;
import io.bloomfold.spark.internal.join.exec.BoundsExec;
import io.bloomfold.spark.internal.join.exec.KeyBounds;
import io.bloomfold.spark.internal.join.exec.SkippedFiles;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.ParquetInputFormat;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.optimizer.UnwrapCastInBinaryComparison;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.connector.expressions.FieldReference;
import org.apache.spark.sql.connector.expressions.LiteralValue;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.InSubqueryExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SubqueryExec;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.types.IntegralType;
import scala.Option;

/** Hands a filter's bounds to a scan, which then skips partitions, files and row groups. */
final class ScanBounds {
  private final PlanNode scan;
  private final List<Attribute> columns = new ArrayList<>();
  private final List<Expression> partitionFilters = new ArrayList<>();
  private final List<Expression> dataFilters = new ArrayList<>();
  private final List<Predicate> runtimeFilters = new ArrayList<>();

  ScanBounds(PlanNode scan) {
    this.scan = scan;
  }

  /** Returns the scan that a site is, or whose own conditions it holds. */
  static Optional<PlanNode> scanOf(PlanNode site) {
    if (site.plan instanceof FilterExec filter && filter.condition().deterministic()) {
      return scanOf(site.children.get(0));
    }
    return Optional.of(site).filter(node -> node.children.isEmpty());
  }

  /** Returns the integer that a key only widens, or else the key. */
  static Expression widened(Expression key) {
    return key instanceof Cast cast
            && cast.child().dataType() instanceof IntegralType
            && cast.dataType() instanceof IntegralType
            && Cast.canUpCast(cast.child().dataType(), cast.dataType())
        ? cast.child()
        : key;
  }

  /** Returns the scan, under a marker if it has bounds. */
  SparkPlan plan() {
    return columns.isEmpty()
        ? scan.plan
        : new BoundsExec(columns.toString(), scan.plan, this::narrow);
  }

  /** Adds a key's bounds, and returns the condition by which the scan may split a key's rows. */
  Optional<Expression> add(Expression key, KeyBounds bounds) {
    if (!(widened(key) instanceof Attribute column)) {
      return Optional.empty();
    }
    return ScanSources.of(scan, column)
        .flatMap(source -> ProvedBounds.of(source, column.dataType()))
        .flatMap(proved -> add(key, column, bounds, proved));
  }

  private Optional<Expression> add(
      Expression key, Attribute column, KeyBounds bounds, ProvedBounds proved) {
    if (proved.source() == Source.PARQUET || proved.source() == Source.DELTA) {
      Optional<Expression> test = proved.ranges(bounds, key);
      test.ifPresent(
          ranges -> {
            dataFilters.add(withoutCast(ranges));
            columns.add(column);
          });
      return test;
    }
    Set<Object> values = proved.list(bounds).orElse(Set.of());
    if (values.isEmpty() || (proved.source() == Source.ICEBERG && !key.equals(column))) {
      return Optional.empty();
    }
    columns.add(column);
    if (proved.source() == Source.PARTITION) {
      partitionFilters.add(runtimeList(key, column, values));
      return Optional.empty();
    }
    runtimeFilters.add(sourceList(column, values));
    return Optional.of(new InSet(key, Seqs.of(List.copyOf(values)).toSet()));
  }

  private SparkPlan narrow(SparkPlan plan) {
    SkippedFiles.note(plan);
    if (plan instanceof BatchScanExec table) {
      ((SupportsRuntimeV2Filtering) table.scan()).filter(runtimeFilters.toArray(Predicate[]::new));
      // The operator has kept the partitions of the whole table, and its copy asks again.
      BatchScanExec narrowed = (BatchScanExec) Plans.copy(plan, Map.of());
      narrowed.inputPartitions();
      return narrowed;
    }
    FileSourceScanExec files = (FileSourceScanExec) plan;
    FileSourceScanExec narrowed =
        (FileSourceScanExec)
            Plans.copy(
                plan,
                Map.of(
                    "relation",
                    relation(files),
                    "partitionFilters",
                    concat(files.partitionFilters(), partitionFilters),
                    "dataFilters",
                    concat(files.dataFilters(), dataFilters)));
    // The table sees the bounds when its files are listed. An error must come now, to be caught.
    narrowed.selectedPartitions();
    return narrowed;
  }

  /**
   * Parquet copies a row group's dictionary into a hash set for each comparison, which can take a
   * third of a scan's time. Its statistics serve a range as well, so the dictionaries are searched
   * only for a list of single keys or the query's own conditions.
   */
  private HadoopFsRelation relation(FileSourceScanExec scan) {
    HadoopFsRelation table = scan.relation();
    if (dataFilters.isEmpty()
        || !dataFilters.stream().allMatch(bound -> bound.exists(ScanBounds::isRangeEnd))
        || !scan.dataFilters().forall(IsNotNull.class::isInstance)) {
      return table;
    }
    return new HadoopFsRelation(
        table.location(),
        table.partitionSchema(),
        table.dataSchema(),
        table.bucketSpec(),
        table.fileFormat(),
        Seqs.with(table.options(), ParquetInputFormat.DICTIONARY_FILTERING_ENABLED, "false"),
        table.sparkSession());
  }

  private static boolean isRangeEnd(Expression test) {
    return test instanceof BinaryComparison && !(test instanceof EqualTo);
  }

  private static Object concat(scala.collection.Iterable<Expression> own, List<Expression> added) {
    return Seqs.of(Stream.concat(Seqs.list(own).stream(), added.stream()).toList());
  }

  /** Sources take conditions only on a bare column. */
  private static Expression withoutCast(Expression test) {
    return ((Filter) UnwrapCastInBinaryComparison.apply(new Filter(test, new OneRowRelation())))
        .condition();
  }

  /**
   * Returns the keys in the form of dynamic partition pruning, which Spark evaluates itself. A
   * plain condition would go to a metastore, which quotes and orders strings in its own way.
   */
  private static Expression runtimeList(Expression key, Attribute column, Set<Object> values) {
    Attribute listed = column.newInstance().withDataType(key.dataType());
    List<InternalRow> rows =
        values.stream()
            .<InternalRow>map(value -> new GenericInternalRow(new Object[] {value}))
            .toList();
    LogicalPlan table =
        Plans.copy(
            (LogicalPlan) LocalRelation$.MODULE$.apply(Seqs.of(List.of(listed))),
            Map.of("data", Seqs.of(rows)));
    SparkPlan keys = Shim.engine(SparkSession.active()).sessionState().planner().plan(table).next();
    // This flag has opposite meanings in Spark 3.5 and 4, and in both its default suits pruning.
    boolean flag = InSubqueryExec.apply$default$4();
    SubqueryExec list = new SubqueryExec("bloomfold", keys, Option.empty());
    return new DynamicPruningExpression(
        new InSubqueryExec(key, list, NamedExpression.newExprId(), flag, null, null));
  }

  private static Predicate sourceList(Attribute column, Set<Object> values) {
    return new Predicate(
        "IN",
        Stream.concat(
                Stream.of(FieldReference.column(column.name())),
                values.stream().map(value -> new LiteralValue<>(value, column.dataType())))
            .toArray(org.apache.spark.sql.connector.expressions.Expression[]::new));
  }
}
