package io.bloomfold.hadoop.internal.jobs;

import io.bloomfold.Filter;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.hadoop.internal.files.WholeFile;
import io.bloomfold.internal.Access;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.SoftReference;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** A job's filter in the distributed cache, and the one copy of it in a JVM. */
public final class CachedFilter {
  private static final String CACHE_FILE = "bloomfold.filter.uri";

  /** The references are soft, because a JVM that runs local jobs outlives them. */
  private static final Map<URI, SoftReference<Filter>> LOADED = new HashMap<>();

  /** How often a JVM read the filter. */
  public enum Counter {
    FILTER_LOADS
  }

  private CachedFilter() {}

  public static void add(Job job, Path file) throws IOException {
    Configuration conf = job.getConfiguration();
    // The link's name is new for each job, so a JVM never takes an earlier job's filter.
    URI uri =
        file.getFileSystem(conf)
            .makeQualified(file)
            .toUri()
            .resolve("#bloomfold-" + UUID.randomUUID());
    job.addCacheFile(uri);
    conf.set(CACHE_FILE, uri.toString());
  }

  public static synchronized Filter get(TaskAttemptContext task) throws IOException {
    Configuration conf = task.getConfiguration();
    if (conf.get(CACHE_FILE) == null) {
      throw new IOException(
          "this job has no filter; call FilterMapper.setFilter before submitting it");
    }
    URI uri = URI.create(conf.get(CACHE_FILE));
    LOADED.values().removeIf(reference -> reference.get() == null);
    Filter filter = LOADED.containsKey(uri) ? LOADED.get(uri).get() : null;
    if (filter == null) {
      Path original = new Path(uri.getScheme(), uri.getAuthority(), uri.getPath());
      File link = new File(uri.getFragment());
      // The local runner makes no link where its working directory cannot be written.
      try (InputStream in =
          link.exists() ? new FileInputStream(link) : WholeFile.open(original, conf)) {
        filter = Access.get().readWhole(in, Locations.display(original));
      }
      LOADED.put(uri, new SoftReference<>(filter));
      task.getCounter(Counter.FILTER_LOADS).increment(1);
    }
    return filter;
  }
}
