package io.bloomfold.hadoop.internal.files;

import com.github.luben.zstd.ZstdInputStream;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.tukaani.xz.XZInputStream;

/**
 * Unpacks compressed files, which are known by their extension in any letter case. Most of Hadoop's
 * codecs are not used, because they report the end of the data where a file is cut or damaged, and
 * the rows after that point would be lost without an error.
 */
public final class Compression {
  private interface Decoder {
    InputStream open(InputStream packed) throws IOException;
  }

  /**
   * A decoder that needs a library is in a class of its own, and is called from a lambda. The JVM
   * then loads the library only for a file of that kind, so the others work without it.
   */
  private static final Map<String, Decoder> DECODERS =
      Map.of(
          ".gz",
          GzipInput::new,
          ".deflate",
          Compression::deflate,
          ".bz2",
          packed -> Bzip2.open(packed),
          ".xz",
          packed -> Xz.open(packed),
          ".zst",
          packed -> Zstd.open(packed),
          ".zstd",
          packed -> Zstd.open(packed),
          ".snappy",
          Compression::refuse,
          ".lz4",
          Compression::refuse);

  private Compression() {}

  public static boolean isCompressed(String name) {
    return DECODERS.containsKey(extension(name));
  }

  /** Returns a file's content: unpacked if its name says so, and otherwise as it is. */
  public static InputStream unpack(InputStream in, String name) throws IOException {
    Decoder decoder = DECODERS.get(extension(name));
    try {
      return decoder == null ? in : new ClearErrors(decoder.open(in));
    } catch (EOFException | RuntimeException e) {
      throw explain(e);
    } catch (NoClassDefFoundError e) {
      throw new IOException("its decoder is not on the class path: " + e.getMessage(), e);
    }
  }

  private static String extension(String name) {
    return name.substring(Math.max(0, name.lastIndexOf('.'))).toLowerCase(Locale.ROOT);
  }

  private static InputStream deflate(InputStream packed) throws IOException {
    DefaultCodec codec = new DefaultCodec();
    codec.setConf(new Configuration(false));
    return codec.createInputStream(packed);
  }

  /**
   * Hadoop's decoders for these formats stop early, with no error, on a file that is cut short or
   * that the snappy and lz4 programs wrote.
   */
  private static InputStream refuse(InputStream packed) throws IOException {
    throw new IOException("Snappy and LZ4 files cannot be checked for damage; unpack it first");
  }

  private static IOException explain(Exception failure) {
    return new IOException(
        failure instanceof EOFException
            ? "it is cut short"
            : "it is damaged: " + Objects.toString(failure.getMessage(), "the decoder failed"),
        failure);
  }

  /**
   * Decoders fail on bad data with no message, or with an index error. This says what is wrong with
   * the file.
   */
  private static final class ClearErrors extends FilterInputStream {
    ClearErrors(InputStream unpacked) {
      super(unpacked);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      try {
        return in.read(bytes, offset, length);
      } catch (EOFException | RuntimeException e) {
        throw explain(e);
      }
    }
  }

  /** Uses zstd-jni, because Hadoop's decoder needs a native library that few installations have. */
  private static final class Zstd {
    /** The largest window, 2 GiB, as {@code zstd --long=31} uses for large public dumps. */
    private static final int WINDOW_LOG = 31;

    static InputStream open(InputStream packed) throws IOException {
      return new ZstdInputStream(new LastByteAlone(packed)).setLongMax(WINDOW_LOG);
    }
  }

  /**
   * Gives a stream's last byte in a read of its own. Without this, zstd-jni would miss that a file
   * is cut short when its last read holds both the end of one frame and the start of the cut one.
   */
  private static final class LastByteAlone extends PushbackInputStream {
    LastByteAlone(InputStream in) {
      super(in);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      int count = super.read(bytes, offset, length);
      if (count > 1) {
        count--;
        unread(bytes[offset + count]);
      }
      return count;
    }
  }

  /** Uses commons-compress, because Hadoop's decoder skips damaged blocks with no error. */
  private static final class Bzip2 {
    static InputStream open(InputStream packed) throws IOException {
      return new BZip2CompressorInputStream(new BufferedInputStream(packed), true);
    }
  }

  private static final class Xz {
    static InputStream open(InputStream packed) throws IOException {
      return new XZInputStream(new BufferedInputStream(packed));
    }
  }
}
