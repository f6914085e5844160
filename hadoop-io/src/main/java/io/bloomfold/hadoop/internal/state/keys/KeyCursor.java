package io.bloomfold.hadoop.internal.state.keys;

import java.io.Closeable;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the entries between two hashes, in order, from neighbouring key files of either format. */
public final class KeyCursor implements Closeable {
  private final StateFiles files;
  private final Iterator<StoredFile> rest;
  private final long firstHash;
  private final long lastHash;
  private final int bufferBytes;
  private @Nullable RangeReader reader;
  private EntryReader entries = into -> false;

  public KeyCursor(
      StateFiles files, List<StoredFile> inOrder, long firstHash, long lastHash, int bufferBytes) {
    this.files = files;
    this.rest = inOrder.iterator();
    this.firstHash = firstHash;
    this.lastHash = lastHash;
    this.bufferBytes = bufferBytes;
  }

  /** Points an entry at the next, and returns whether there is one. */
  public boolean next(Entry into) throws IOException {
    while (reader != null || rest.hasNext()) {
      RangeReader now = reader != null ? reader : open(rest.next());
      if (!files.decode(now.file, () -> entries.next(into)) || into.hash > lastHash) {
        close();
      } else if (into.hash >= firstHash) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void close() throws IOException {
    if (reader != null) {
      RangeReader opened = reader;
      reader = null;
      opened.close();
    }
  }

  private RangeReader open(StoredFile file) throws IOException {
    RangeReader opened = new RangeReader(files, file);
    // This lets close() find the reader, should the file's index be damaged.
    reader = opened;
    entries =
        files.decode(
            file,
            () ->
                file.tail() == 0
                    ? new Format1Reader(opened, firstHash, lastHash, bufferBytes)
                    : new BlockReader(opened, firstHash, lastHash, bufferBytes));
    return opened;
  }
}
