package io.bloomfold.spark;

import com.esotericsoftware.kryo.Kryo;
import io.bloomfold.BloomFilter;
import org.apache.spark.serializer.KryoRegistrator;

/**
 * Registers every kind of filter. Name it in {@code spark.kryo.registrator} when {@code
 * spark.kryo.registrationRequired} is on; otherwise Kryo needs no setup.
 */
public final class BloomfoldKryoRegistrator implements KryoRegistrator {
  /** Spark calls this by reflection. */
  public BloomfoldKryoRegistrator() {}

  @Override
  public void registerClasses(Kryo kryo) {
    kryo.register(BloomFilter.class);
  }
}
