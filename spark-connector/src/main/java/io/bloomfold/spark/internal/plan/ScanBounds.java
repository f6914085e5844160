package io.bloomfold.spark.internal.plan;

import io.bloomfold.spark.internal.exec.KeyBounds;
import io.bloomfold.spark.internal.exec.KeyListExec;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.optimizer.UnwrapCastInBinaryComparison;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.InSubqueryExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SubqueryExec;
import org.apache.spark.sql.execution.datasources.CatalogFileIndex;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Hands a filter's bounds to a scan, which then skips partitions, files and row groups. */
final class ScanBounds {
  /** A longer list tells a file's statistics no more than its range does. */
  private static final int MOST_VALUES_FOR_FILES = 32;

  private SparkPlan scan;

  ScanBounds(SparkPlan scan) {
    this.scan = scan;
  }

  /** Returns the scan that a site is, or whose own conditions it holds. */
  static Optional<PlanNode> scanOf(PlanNode site) {
    if (site.plan instanceof FilterExec filter && filter.condition().deterministic()) {
      return scanOf(site.children.get(0));
    }
    return Optional.of(site).filter(node -> node.children.isEmpty());
  }

  SparkPlan scan() {
    return scan;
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

  /** Returns the conditions that the scan took. */
  List<Expression> add(Expression key, KeyBounds bounds) {
    if (widened(key) instanceof Attribute column && scan instanceof FileSourceScanExec files) {
      return addTo(files, key, column, bounds);
    } else if (key instanceof Attribute column && scan instanceof BatchScanExec table) {
      return bounds.values().map(values -> addTo(table, column, values)).orElse(List.of());
    }
    return List.of();
  }

  private List<Expression> addTo(
      FileSourceScanExec files, Expression key, Attribute column, KeyBounds bounds) {
    boolean partition =
        List.of(files.relation().partitionSchema().fieldNames()).contains(column.name());
    if (!partition
        && !List.of(files.relation().dataSchema().fieldNames()).contains(column.name())) {
      return List.of();
    }
    List<Expression> added =
        new ArrayList<>(Seqs.list(partition ? files.partitionFilters() : files.dataFilters()));
    List<Expression> tests;
    if (partition && files.relation().location() instanceof CatalogFileIndex) {
      // A plain condition would go to the metastore, which quotes and orders strings in its own
      // way.
      bounds.values().ifPresent(values -> added.add(runtimeList(key, values)));
      // It skips all rows of a key or none, so the probe need not repeat it.
      tests = List.of();
    } else {
      tests =
          bounds
              .values()
              .filter(values -> partition || values.size() <= MOST_VALUES_FOR_FILES)
              .map(values -> List.of(in(key, values)))
              .orElseGet(() -> bounds.range(key));
      tests.forEach(test -> added.add(withoutCast(test)));
    }
    // Spark 4 put an argument in front of these, but all versions keep their order.
    int schema =
        IntStream.range(0, files.productArity())
            .filter(at -> files.productElement(at) instanceof StructType)
            .findFirst()
            .orElseThrow();
    scan = Plans.copy(scan, Map.of(schema + (partition ? 1 : 4), Seqs.of(added)));
    return tests;
  }

  /** A V2 scan is already planned, and takes only lists, on the columns that it names. */
  private List<Expression> addTo(BatchScanExec table, Attribute column, Set<Object> values) {
    if (table.scan() instanceof SupportsRuntimeV2Filtering source
        && table.outputPartitioning() instanceof UnknownPartitioning
        && Stream.of(source.filterAttributes())
            .anyMatch(name -> List.of(name.fieldNames()).equals(List.of(column.name())))) {

      List<Expression> added = new ArrayList<>(Seqs.list(table.runtimeFilters()));
      added.add(runtimeList(column, values));
      scan = Plans.copy(scan, Map.of(2, Seqs.of(added)));
      return List.of(in(column, values));
    }
    return List.of();
  }

  /** Sources take conditions only on a bare column. */
  private static Expression withoutCast(Expression test) {
    return ((Filter) UnwrapCastInBinaryComparison.apply(new Filter(test, new OneRowRelation())))
        .condition();
  }

  /** Returns the keys in the form of Spark's dynamic partition pruning. */
  private static Expression runtimeList(Expression key, Set<Object> values) {
    Attribute column = ((Attribute) widened(key)).newInstance().withDataType(key.dataType());
    SubqueryExec list =
        new SubqueryExec("bloomfold", new KeyListExec(column, values), Option.empty());
    return new DynamicPruningExpression(
        new InSubqueryExec(key, list, NamedExpression.newExprId(), true, null, null));
  }

  private static Expression in(Expression key, Set<Object> values) {
    return values.size() > MOST_VALUES_FOR_FILES
        ? new InSet(key, Seqs.of(List.copyOf(values)).toSet())
        : new In(
            key,
            Seqs.of(values.stream().map(value -> new Literal(value, key.dataType())).toList()));
  }
}
