package io.bloomfold.cli.internal.formats.parquet;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetInputFormat;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.SerializableConfiguration;
import scala.Function1;
import scala.collection.Iterator;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Spark's Parquet source, reading through {@link SplitBatches}. It pushes no filter down, because
 * some writers' statistics and page indexes are wrong, and a skipped page is never noticed.
 */
public final class ParquetScan extends ParquetFileFormat {
  private static final long serialVersionUID = 1;
  private static final String RAW_INT96 = "bloomfold.rawInt96";

  static DataFrameReader reader(SparkSession spark, ParquetTypes types) {
    spark.conf().set("spark.sql.parquet.enableVectorizedReader", true);
    spark.conf().set("spark.sql.parquet.enableNestedColumnVectorizedReader", true);
    spark.conf().set("spark.sql.columnVector.offheap.enabled", false);
    // The classes of java.sql would shift old dates on their way into a function.
    spark.conf().set("spark.sql.datetime.java8API.enabled", true);
    return spark
        .read()
        .format(ParquetScan.class.getName())
        .option(RAW_INT96, types.rawInt96())
        .option(ParquetInputFormat.PAGE_VERIFY_CHECKSUM_ENABLED, true)
        .option("ignoreCorruptFiles", false)
        .option("ignoreMissingFiles", false);
  }

  @Override
  public Function1<PartitionedFile, Iterator<InternalRow>> buildReaderWithPartitionValues(
      SparkSession spark,
      StructType all,
      StructType partitions,
      StructType wanted,
      Seq<Filter> filters,
      Map<String, String> options,
      Configuration conf) {
    // This puts the settings that Spark's reader needs into conf.
    super.buildReaderWithPartitionValues(spark, all, partitions, wanted, filters, options, conf);
    return new Opener(
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .broadcast(new SerializableConfiguration(conf)),
        partitions,
        wanted,
        Boolean.parseBoolean(options.apply(RAW_INT96)),
        Boolean.parseBoolean(options.apply("returning_batch")));
  }

  private record Opener(
      Broadcast<SerializableConfiguration> conf,
      StructType partitions,
      StructType wanted,
      boolean rawInt96,
      boolean wholeBatches)
      implements Function1<PartitionedFile, Iterator<InternalRow>>, Serializable {
    @Override
    @SuppressWarnings("unchecked") // Where Spark asks for batches, it casts the rows back to them.
    public Iterator<InternalRow> apply(PartitionedFile split) {
      Configuration settings = conf.value().value();
      ParquetTypes types = new ParquetTypes(rawInt96);
      try {
        Iterator<ColumnarBatch> batches =
            CollectionConverters.asScala(
                new SplitBatches(split, settings, types, partitions, wanted));
        return wholeBatches
            ? (Iterator<InternalRow>) (Iterator<?>) batches
            : batches.flatMap(batch -> CollectionConverters.asScala(batch.rowIterator()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
