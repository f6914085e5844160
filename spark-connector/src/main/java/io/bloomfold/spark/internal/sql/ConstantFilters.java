package io.bloomfold.spark.internal.sql;

import io.bloomfold.hadoop.HadoopFilters;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.WholeFile;
import io.bloomfold.internal.FilterBytes;
import io.bloomfold.spark.internal.probe.Probe;
import io.bloomfold.spark.internal.shim.Shim;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.Map;
import org.apache.commons.collections4.map.AbstractReferenceMap.ReferenceStrength;
import org.apache.commons.collections4.map.ReferenceMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Broadcasts the filters that queries name by a constant. So an executor loads each once, a plan
 * never holds the bits, and all tasks see one version of a file that is being replaced.
 */
final class ConstantFilters {
  /** A filter's end mark has a checksum of all that is before it. */
  private static final int END_MARK_BYTES = 32;

  /** An entry lasts as long as some plan uses its broadcast. */
  private static final Map<FilterVersion, Probe> FILES =
      new ReferenceMap<>(ReferenceStrength.HARD, ReferenceStrength.WEAK);

  private record FilterVersion(
      String application, Path file, long size, long modified, String endMark) {}

  private ConstantFilters() {}

  /** Returns the filter of a constant path, name or binary value, or null for another argument. */
  static @Nullable Probe of(Expression filter) {
    Object constant = filter.foldable() ? filter.eval(null) : null;
    if (constant instanceof UTF8String text) {
      String name = text.toString();
      return name.startsWith(HeldFilters.PREFIX) ? HeldFilters.broadcast(name) : ofFile(name);
    }
    return constant instanceof byte[] bytes
        ? Probe.broadcast(SparkSession.active().sparkContext(), FilterBytes.read(bytes))
        : null;
  }

  private static synchronized Probe ofFile(String name) {
    SparkSession spark = SparkSession.active();
    Configuration conf = Shim.engine(spark).sessionState().newHadoopConf();
    try {
      Path file = Locations.parse(name, conf);
      FilterVersion version = version(spark.sparkContext(), file, conf);
      Probe probe = FILES.get(version);
      if (probe == null) {
        probe = Probe.broadcast(spark.sparkContext(), HadoopFilters.load(file, conf));
        FILES.put(version, probe);
      }
      return probe;
    } catch (IOException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  private static FilterVersion version(SparkContext context, Path file, Configuration conf)
      throws IOException {
    try (InputStream in = WholeFile.open(file, conf)) {
      FileStatus status = Locations.fileSystem(file, conf).getFileStatus(file);
      in.skipNBytes(Math.max(0, status.getLen() - END_MARK_BYTES));
      String endMark = HexFormat.of().formatHex(in.readNBytes(END_MARK_BYTES));
      return new FilterVersion(
          context.applicationId(), file, status.getLen(), status.getModificationTime(), endMark);
    }
  }
}
