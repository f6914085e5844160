package io.bloomfold.spark.internal.build;

import io.bloomfold.spark.internal.shim.JavaExpression;
import io.bloomfold.spark.internal.shim.Seqs;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Takes a long column out of generated code in chunks. Handing each value over as a row costs more
 * than scanning and hashing it, so this runs as a filter that keeps the value, and lets a row
 * through only to say that the chunk is full.
 */
public final class ValueSink extends JavaExpression {
  private static final long serialVersionUID = 1;

  /** How many values make a chunk. */
  static final int CHUNK = 1 << 15;

  /** Where the filter and the iterator just above it meet. A task creates both on its thread. */
  private static final ThreadLocal<OpenChunk> CURRENT = ThreadLocal.withInitial(OpenChunk::new);

  private final Expression value;

  /** The values since the iterator last asked. */
  public static final class OpenChunk {
    private long[] values = new long[0];
    private int count;

    /** Keeps a value, and returns whether the chunk is full. Generated code calls this. */
    public boolean take(boolean isNull, long value) {
      if (isNull) {
        return false;
      }
      if (count == values.length) {
        // Generated code stops only between input rows, and one of those can give many values.
        values = Arrays.copyOf(values, 2 * count);
      }
      values[count++] = value;
      return count == CHUNK;
    }
  }

  public ValueSink(Expression value) {
    this.value = value;
  }

  /**
   * Returns the chunks of a plan's only column. The optimizer, which could move a filter, has run.
   */
  static JavaRDD<long[]> drain(WholeStageCodegenExec plan) {
    SparkPlan child = plan.child();
    SparkPlan sink = new FilterExec(new ValueSink(child.output().head()), child);
    return plan.withNewChildren(Seqs.of(List.of(sink)))
        .execute()
        .toJavaRDD()
        .mapPartitions(Chunks::new);
  }

  static long[] trimmed(long[] chunk, int count) {
    return count == chunk.length ? chunk : Arrays.copyOf(chunk, count);
  }

  /** Generated code calls this, once a task. */
  public static OpenChunk chunk() {
    return CURRENT.get();
  }

  @Override
  public Object eval(InternalRow row) {
    return value.eval(row) instanceof Long given
        ? chunk().take(false, given)
        : chunk().take(true, 0);
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode input = value.genCode(context);
    String chunk =
        context.addMutableState(
            OpenChunk.class.getName(),
            "chunk",
            field -> field + " = " + ValueSink.class.getName() + ".chunk();",
            true,
            true);
    return test(
        input.code(), result, "%s.take(%s, %s)".formatted(chunk, input.isNull(), input.value()));
  }

  @Override
  public DataType dataType() {
    return DataTypes.BooleanType;
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public List<Object> arguments() {
    return List.of(value);
  }

  private static final class Chunks implements Iterator<long[]> {
    private final Iterator<InternalRow> signals;

    private final OpenChunk chunk = chunk();
    private boolean done;

    Chunks(Iterator<InternalRow> signals) {
      this.signals = signals;
    }

    @Override
    public boolean hasNext() {
      return !done;
    }

    @Override
    public long[] next() {
      chunk.values = new long[CHUNK];
      chunk.count = 0;

      done = !signals.hasNext();
      if (!done) {
        signals.next();
      }

      return trimmed(chunk.values, chunk.count);
    }
  }
}
