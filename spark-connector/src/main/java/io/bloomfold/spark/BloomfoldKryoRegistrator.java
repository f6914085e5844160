package io.bloomfold.spark;

import com.esotericsoftware.kryo.Kryo;
import io.bloomfold.BitmapFilter;
import io.bloomfold.BloomFilter;
import io.bloomfold.ConcurrentBloomFilter;
import io.bloomfold.CountingBloomFilter;
import io.bloomfold.ScalableBloomFilter;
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
    // Kryo numbers classes in this order, so new kinds go last.
    kryo.register(BloomFilter.class);
    kryo.register(CountingBloomFilter.class);
    kryo.register(ScalableBloomFilter.class);
    kryo.register(ConcurrentBloomFilter.class);
    kryo.register(BitmapFilter.class);
  }
}
