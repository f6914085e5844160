package io.bloomfold.cli;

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

  SparkConf sparkConf() {
    SparkConf conf = new SparkConf();
    given.forEach(
        (key, value) -> conf.set(key.startsWith("spark.") ? key : "spark.hadoop." + key, value));
    return conf;
  }

  /** Returns the settings that a session will have, so that paths can be checked before it. */
  Configuration hadoopConf() {
    return SparkHadoopUtil.get().newConfiguration(sparkConf());
  }
}
