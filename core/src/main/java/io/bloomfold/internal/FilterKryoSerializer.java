package io.bloomfold.internal;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.bloomfold.Filter;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Carries any filter through Kryo 4 or 5, in the stored format. Each filter class names it as its
 * default serializer, so it applies without a registrator.
 */
public final class FilterKryoSerializer extends Serializer<Filter> {
  @Override
  public void write(Kryo kryo, Output output, Filter filter) {
    try {
      filter.writeTo(output);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  @SuppressWarnings("rawtypes") // Kryo 4 and 5 declare the class parameter differently.
  public Filter read(Kryo kryo, Input input, Class type) {
    try {
      return Filter.readFrom(input);
    } catch (IOException e) {
      // Spark could take a KryoException for the normal end of a stream of records.
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Filter copy(Kryo kryo, Filter filter) {
    return filter.copy();
  }
}
