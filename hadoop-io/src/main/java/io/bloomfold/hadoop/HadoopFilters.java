package io.bloomfold.hadoop;

import io.bloomfold.Filter;
import io.bloomfold.FilterFormatException;
import io.bloomfold.hadoop.internal.files.WholeFile;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Saves and loads filters on any Hadoop file system. The files are those of {@link Filter#save}.
 */
public final class HadoopFilters {
  private HadoopFilters() {}

  /**
   * Writes a filter, or replaces one. During this call, and after any failure of it, {@link #load}
   * finds the old filter or the whole new one.
   */
  public static void save(Filter filter, Path file, Configuration conf) throws IOException {
    WholeFile.replace(file, conf, filter::writeTo);
  }

  /**
   * Reads a file that holds one filter of any kind. If the file is replaced meanwhile, and its file
   * system takes the old bytes away, the new one is read.
   *
   * @throws FilterFormatException if it is not a whole, undamaged filter that fits this JVM
   */
  public static Filter load(Path file, Configuration conf) throws IOException {
    return WholeFile.load(file, conf);
  }
}
