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
  private @Nullable Open open;

  private record Open(StoredFile file, RangeReader reader, EntryReader entries) {}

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
    while (open != null || rest.hasNext()) {
      Open now = open != null ? open : open(rest.next());
      if (!files.decode(now.file, () -> now.entries.next(into)) || into.hash > lastHash) {
        close();
      } else if (into.hash >= firstHash) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void close() throws IOException {
    if (open != null) {
      RangeReader reader = open.reader;
      open = null;
      reader.close();
    }
  }

  private Open open(StoredFile file) throws IOException {
    RangeReader reader = new RangeReader(files, file);
    // This lets close() find the reader, should the file's index be damaged.
    open = new Open(file, reader, into -> false);
    open =
        new Open(
            file,
            reader,
            files.decode(
                file,
                () ->
                    file.tail() == 0
                        ? new Format1Reader(reader, file, firstHash, lastHash, bufferBytes)
                        : new BlockReader(reader, file, firstHash, lastHash, bufferBytes)));
    return open;
  }
}
