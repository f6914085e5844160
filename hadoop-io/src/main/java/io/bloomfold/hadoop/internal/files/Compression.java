package io.bloomfold.hadoop.internal.files;

import com.github.luben.zstd.ZstdInputStream;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** Compressed files, known by their extension. */
public final class Compression {
  private Compression() {}

  public static boolean isCompressed(String name) {
    return Stream.of(".gz", ".bz2", ".deflate", ".snappy", ".lz4", ".zst").anyMatch(name::endsWith);
  }

  static InputStream unpack(InputStream in, Path path, Configuration conf) throws IOException {
    if (path.getName().endsWith(".snappy") || path.getName().endsWith(".lz4")) {
      // Hadoop's decoder takes a cut file, or one from the usual tools, for a shorter one.
      throw new IOException("Snappy and LZ4 files cannot be checked for damage; unpack it first");
    } else if (path.getName().endsWith(".bz2")) {
      // Hadoop's decoder skips what it does not recognize, so damage would lose rows in silence.
      return Bzip2.unpack(in);
    } else if (path.getName().endsWith(".zst")) {
      // Hadoop's decoder needs a native library that few installations have.
      return Zstd.unpack(in);
    }
    CompressionCodec codec = new CompressionCodecFactory(conf).getCodec(path);
    return Objects.requireNonNull(codec, "Hadoop has no codec for it").createInputStream(in);
  }

  /** Apart, as {@link Bzip2} is. */
  private static final class Zstd {
    static InputStream unpack(InputStream in) throws IOException {
      return new ZstdInputStream(in);
    }
  }

  /** A class apart, so that other files can be read with Hadoop's client jars alone. */
  private static final class Bzip2 {
    static InputStream unpack(InputStream in) throws IOException {
      return new BZip2CompressorInputStream(new BufferedInputStream(in), true);
    }
  }
}
