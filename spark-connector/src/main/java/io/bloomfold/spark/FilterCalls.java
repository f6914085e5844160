package io.bloomfold.spark;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.bloomfold.BloomFilter;
import io.bloomfold.ConcurrentBloomFilter;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.Filter;
import io.bloomfold.Shape;
import io.bloomfold.hadoop.HadoopFilters;
import io.bloomfold.hadoop.internal.files.Locations;
import io.bloomfold.internal.AbsentKeys;
import io.bloomfold.internal.Access;
import io.bloomfold.internal.Health;
import io.bloomfold.internal.build.FilterSpec;
import io.bloomfold.spark.internal.shim.Plans;
import io.bloomfold.spark.internal.shim.Shim;
import io.bloomfold.spark.internal.sql.FilterFunction;
import io.bloomfold.spark.internal.sql.HeldFilters;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Serves Python's {@code Filter}. The columns of the rows are the key. */
record FilterCalls(JsonNode request, Dataset<Row> rows) {
  Object run() throws IOException {
    String call = request.path("call").asText();
    String name = request.path("filter").asText();
    switch (call) {
      case "save" -> HadoopFilters.save(HeldFilters.get(name), path(), conf());
      case "close" -> HeldFilters.release(name);
      default -> {
        Filter made = make(call, name);
        return Map.of(
            "name", HeldFilters.hold(rows.sparkSession(), made),
            "info", FilterFunction.info(made).json());
      }
    }
    return true;
  }

  private Filter make(String call, String name) throws IOException {
    return switch (call) {
      case "build" -> build();
      case "load" -> HadoopFilters.load(path(), conf());
      case "merge" -> {
        Filter merged = HeldFilters.get(name).copy();
        for (JsonNode other : request.path("others")) {
          Access.get().merge(merged, HeldFilters.get(other.asText()));
        }
        yield merged;
      }
      case "add" -> SparkFilters.addAll(HeldFilters.get(name).copy(), keys());
      case "remove" -> {
        CountingBloomFilter rest = Health.requireCounting(HeldFilters.get(name)).copy();
        try {
          SparkFilters.remove(rest, keys(), request.path("skip_absent").asBoolean());
        } catch (AbsentKeys e) {
          throw new AbsentKeys("some", "pass skip_absent=True");
        }
        yield rest;
      }
      default -> throw new IllegalStateException("this jar is too old for the call " + call);
    };
  }

  private Filter build() {
    Map<String, ?> options = new ObjectMapper().convertValue(request, new TypeReference<>() {});
    FilterSpec spec = FilterSpec.of(options);
    Shape shape = spec.shape();
    return switch (spec.kind()) {
      case PLAIN -> plain(spec, shape);
      case CONCURRENT -> {
        BloomFilter plain = plain(spec, shape);
        ConcurrentBloomFilter shared = ConcurrentBloomFilter.create(plain.shape());
        shared.merge(plain);
        yield shared;
      }
      case COUNTING ->
          shape == null
              ? SparkFilters.counting(keys(), spec.fpp(), spec.counterBits(), spec.policy())
              : SparkFilters.counting(keys(), shape, spec.counterBits(), spec.policy());
      case SCALABLE -> SparkFilters.scalable(keys(), spec.scalable(1));
      case BITMAP -> SparkFilters.bitmap(keys());
    };
  }

  private BloomFilter plain(FilterSpec spec, @Nullable Shape shape) {
    return shape == null
        ? SparkFilters.bloom(keys(), spec.fpp())
        : SparkFilters.bloom(keys(), shape);
  }

  private SparkKeys keys() {
    return SparkKeys.of(
        rows, Plans.columns(rows).stream().map(Shim::column).toArray(Column[]::new));
  }

  private Path path() throws IOException {
    return Locations.parse(request.path("path").asText(), conf());
  }

  private Configuration conf() {
    return Shim.engine(rows.sparkSession()).sessionState().newHadoopConf();
  }
}
