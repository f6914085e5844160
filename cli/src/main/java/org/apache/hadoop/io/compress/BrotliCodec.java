package org.apache.hadoop.io.compress;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.brotli.dec.BrotliInputStream;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/**
 * Unpacks Parquet's brotli pages. Parquet looks for a class of exactly this name, and Hadoop has
 * none.
 */
@NullMarked
public final class BrotliCodec implements CompressionCodec {
  @Override
  public CompressionInputStream createInputStream(InputStream packed) throws IOException {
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
  public CompressionInputStream createInputStream(InputStream packed, @Nullable Decompressor unused)
      throws IOException {
    return createInputStream(packed);
  }

  @Override
  public CompressionOutputStream createOutputStream(OutputStream out) throws IOException {
    throw new IOException("brotli can be read but not written; choose another codec");
  }

  @Override
  public CompressionOutputStream createOutputStream(OutputStream out, @Nullable Compressor unused)
      throws IOException {
    return createOutputStream(out);
  }

  @Override
  public @Nullable Class<? extends Compressor> getCompressorType() {
    return null;
  }

  @Override
  public @Nullable Compressor createCompressor() {
    return null;
  }

  @Override
  public @Nullable Class<? extends Decompressor> getDecompressorType() {
    return null;
  }

  @Override
  public @Nullable Decompressor createDecompressor() {
    return null;
  }

  @Override
  public String getDefaultExtension() {
    return ".br";
  }
}
