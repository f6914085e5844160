package org.apache.hadoop.io.compress;

import java.io.IOException;
import java.io.InputStream;
import org.brotli.dec.BrotliInputStream;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/**
 * Unpacks Parquet's brotli pages. Parquet looks for a class of exactly this name, and Hadoop has
 * none. The base class supplies a decompressor that does nothing, for Hadoop's pool.
 */
@NullMarked
public final class BrotliCodec extends PassthroughCodec {
  @Override
  public CompressionInputStream createInputStream(InputStream packed, @Nullable Decompressor unused)
      throws IOException {
    return new CompressionInputStream(new BrotliInputStream(packed)) {
      @Override
      public int read() throws IOException {
        return in.read();
      }

      @Override
      public int read(byte[] buffer, int offset, int length) throws IOException {
        return in.read(buffer, offset, length);
      }

      @Override
      public void resetState() {
        // A stream unpacks one page and is then dropped.
      }
    };
  }

  @Override
  public Class<? extends Compressor> getCompressorType() {
    throw new UnsupportedOperationException(
        "brotli can be read but not written; choose another codec");
  }
}
