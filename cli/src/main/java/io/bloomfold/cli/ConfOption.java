package io.bloomfold.cli;

import io.bloomfold.hadoop.internal.files.LocalDefaults;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.SparkHadoopUtil;
import picocli.CommandLine.Option;

/** Settings for Spark and for Hadoop's file systems. */
final class ConfOption {
  @Option(
      names = "--conf",
      paramLabel = "KEY=VALUE",
      description = "A setting of Spark, or else of Hadoop, such as fs.s3a.endpoint=URL.")
  private Map<String, String> given = new LinkedHashMap<>();

  boolean anyGiven() {
    return !given.isEmpty();
  }

  /** Returns whether any setting is one of Spark's own. */
  boolean anyForSpark() {
    return given.keySet().stream()
        .anyMatch(key -> key.startsWith("spark.") && !key.startsWith("spark.hadoop."));
  }

  SparkConf sparkConf() {
    SparkConf conf = new SparkConf();
    given.forEach(
        (key, value) -> conf.set(key.startsWith("spark.") ? key : "spark.hadoop." + key, value));
    return conf;
  }

  /** Returns the settings that a session will have, so that paths can be checked before it. */
  Configuration hadoopConf() {
    boolean customized =
        anyGiven()
            || ConfOption.class.getResource("/core-site.xml") != null
            || System.getProperties().stringPropertyNames().stream()
                .anyMatch(name -> name.startsWith("spark."));
    return customized ? SparkHadoopUtil.get().newConfiguration(sparkConf()) : new LocalDefaults();
  }
}
