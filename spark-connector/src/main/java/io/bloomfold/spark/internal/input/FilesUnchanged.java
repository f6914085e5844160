package io.bloomfold.spark.internal.input;

import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.spark.internal.shim.JavaExpression;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * A condition that is true, or fails if some files have changed since it was made. It is a constant
 * to Spark, so the optimizer evaluates it on the driver for each query, and then removes it.
 */
public final class FilesUnchanged extends JavaExpression {
  private static final long serialVersionUID = 1;

  /** Null on an executor, which has nothing to check. */
  private final transient @Nullable Runnable check;

  private record Version(long size, long modified) {}

  FilesUnchanged(Set<Path> files, Configuration conf) {
    Map<Path, Version> before = versions(files, conf);
    check =
        () -> {
          Map<Path, Version> now = versions(files, conf);
          for (Path file : files) {
            if (!Objects.equals(before.get(file), now.get(file))) {
              throw new IllegalStateException(
                  Locations.display(file)
                      + " has changed or gone since Bloomfold read its keys; make the call again");
            }
          }
        };
  }

  /** Lists directories, since that takes far fewer requests than asking for each file. */
  private static Map<Path, Version> versions(Set<Path> files, Configuration conf) {
    return files.stream()
        .map(Path::getParent)
        .distinct()
        .parallel()
        .flatMap(directory -> list(directory, files, conf))
        .collect(
            Collectors.toMap(
                FileStatus::getPath,
                file -> new Version(file.getLen(), file.getModificationTime())));
  }

  private static Stream<FileStatus> list(Path directory, Set<Path> files, Configuration conf) {
    try {
      return Stream.of(directory.getFileSystem(conf).listStatus(directory))
          .filter(file -> files.contains(file.getPath()));
    } catch (FileNotFoundException gone) {
      return Stream.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Object eval(InternalRow row) {
    if (check != null) {
      check.run();
    }
    return true;
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return test(code(""), result, eval(InternalRow.empty()).toString());
  }

  @Override
  public boolean foldable() {
    return true;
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
  public String prettyName() {
    return "files_unchanged";
  }

  @Override
  protected List<Object> arguments() {
    return List.of();
  }

  @Override
  protected Expression withChildren(List<Expression> children) {
    return this;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }
}
