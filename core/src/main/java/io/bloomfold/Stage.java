package io.bloomfold;

import io.bloomfold.internal.format.FrameReader;
import io.bloomfold.internal.format.FrameWriter;
import io.bloomfold.internal.format.Header;
import io.bloomfold.internal.sizing.RateModel;
import io.bloomfold.internal.table.BlockArray;
import io.bloomfold.internal.table.BloomTable;
import io.bloomfold.internal.table.Estimates;
import io.bloomfold.internal.table.Slice;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One plain filter of a scalable one, and how many of its expected keys it has taken. */
final class Stage {
  final Shape shape;
  final BloomTable table;
  long count;

  Stage(Shape shape, BlockArray bits, long count) {
    this.shape = shape;
    this.table = new BloomTable(shape.placement(), bits);
    this.count = count;
  }

  /** Reads the stages that a scalable filter's header announces. */
  static List<Stage> readAll(FrameReader reader, Header filter) throws IOException {
    if (filter.blocks() < 1) {
      throw new FilterFormatException("damaged filter: it has " + filter.blocks() + " stages");
    }
    List<Stage> stages = new ArrayList<>();
    while (stages.size() < filter.blocks()) {
      stages.add(read(reader, filter.seed()));
    }
    return stages;
  }

  private static Stage read(FrameReader reader, long seed) throws IOException {
    Header header = reader.readHeader();
    Shape shape = Shape.from(header);
    long count = header.parameter();
    if (shape.seed() != seed
        || shape.expectedKeys() < 1
        || count < 0
        || count > shape.expectedKeys()
        || !header.equals(header(shape, count))) {
      throw new FilterFormatException("damaged filter: a stage cannot have the " + header);
    }
    return new Stage(shape, reader.readBlocks(shape.blocks()), count);
  }

  void writeTo(OutputStream out) throws IOException {
    FrameWriter.write(out, header(shape, count), table.array());
  }

  private static Header header(Shape shape, long count) {
    return shape.header(Header.STAGE, KeyType.NONE, count, 0);
  }

  long room() {
    return shape.expectedKeys() - count;
  }

  boolean isFull() {
    return count == shape.expectedKeys();
  }

  /** Returns the rate that this stage keeps if it takes no more keys. */
  double closedRate() {
    return Math.min(shape.fpp(), RateModel.promisedRate(count, shape.blocks(), shape.rounds()));
  }

  Stage copy() {
    return new Stage(shape, table.array().copy(), count);
  }

  /** Returns the OR of two stages of one shape, or null if that would break their rate. */
  @Nullable Stage unionWithinRate(Stage other) {
    Stage union = copy();
    union.table.array().merge(other.table.array(), Slice::or);
    if (other.count <= room()) {
      union.count += other.count;
      return union;
    }
    // The counts are too high where the stages share keys, so the real bits decide.
    union.count = Math.min(shape.expectedKeys(), Estimates.count(union.table));
    return Estimates.rate(union.table) <= shape.fpp() ? union : null;
  }

  boolean hasSameContent(Stage other) {
    return shape.equals(other.shape)
        && count == other.count
        && table.array().hasSameBits(other.table.array());
  }
}
