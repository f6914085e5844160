package io.bloomfold.spark.internal.join.exec;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * A few ranges that together hold every value added, in Spark's order. When they become too many,
 * the narrowest gaps are closed. So today's ids and three late ones end as four ranges.
 */
public final class KeyRanges implements Serializable {
  private static final long serialVersionUID = 1;

  /** A scan tests each file against each range. */
  private static final int MOST = 32;

  /** Both ends belong to the range. */
  public record Range(Object low, Object high) {}

  /** The high end of each range, by its low end. */
  private final TreeMap<Object, Object> ends = new TreeMap<>();

  /** Returns the ranges in order. Up to 32 values are a range each. */
  synchronized List<Range> list() {
    if (ends.size() > MOST) {
      closeGaps();
    }
    return all();
  }

  /** Adds a range of values as Spark holds them, which may be overwritten afterwards. */
  void add(Object low, Object high) {
    Map.Entry<Object, Object> last = ends.floorEntry(high);
    if (last != null && compare(last.getKey(), low) <= 0 && compare(last.getValue(), high) >= 0) {
      return;
    }
    Object from = InternalRow.copyValue(low);
    Object to = InternalRow.copyValue(high);
    for (; last != null && compare(last.getValue(), from) >= 0; last = ends.floorEntry(high)) {
      from = compare(last.getKey(), from) < 0 ? last.getKey() : from;
      to = compare(last.getValue(), to) > 0 ? last.getValue() : to;
      ends.remove(last.getKey());
    }
    ends.put(from, to);
    if (ends.size() > 8 * MOST) {
      closeGaps();
    }
  }

  private List<Range> all() {
    return ends.entrySet().stream().map(end -> new Range(end.getKey(), end.getValue())).toList();
  }

  /**
   * Keeps the widest gaps, but none that is small beside the ranges. Values that lie evenly thus
   * soon form one range, which is the quickest to test.
   */
  private void closeGaps() {
    List<Range> ranges = all();
    double[] gaps =
        IntStream.range(1, ranges.size())
            .mapToDouble(at -> distance(ranges.get(at - 1).high, ranges.get(at).low))
            .toArray();
    double covered = ranges.stream().mapToDouble(range -> distance(range.low, range.high)).sum();
    double closed =
        Math.max(covered / MOST, Arrays.stream(gaps).sorted().toArray()[gaps.length - MOST]);
    ends.clear();
    Object low = ranges.get(0).low;
    for (int at = 0; at < ranges.size(); at++) {
      low = at > 0 && gaps[at - 1] > closed ? ranges.get(at).low : low;
      ends.put(low, ranges.get(at).high);
    }
  }

  /** Says roughly how far apart two values are. A string counts as a fraction in base 256. */
  private static double distance(Object from, Object to) {
    if (from instanceof UTF8String text) {
      byte[] end = ((UTF8String) to).getBytes();
      int first = Math.max(0, Arrays.mismatch(text.getBytes(), end));
      return Math.scalb(fraction(end, first) - fraction(text.getBytes(), first), -8 * first);
    } else if (from instanceof Decimal number) {
      return ((Decimal) to).toDouble() - number.toDouble();
    }
    return (double) ((Number) to).longValue() - (double) ((Number) from).longValue();
  }

  private static double fraction(byte[] text, int from) {
    double value = 0;
    for (int at = Math.min(text.length, from + 6) - 1; at >= from; at--) {
      value = (value + Byte.toUnsignedInt(text[at])) / 256;
    }
    return value;
  }

  @SuppressWarnings("unchecked") // Spark holds each accepted type in a class that orders itself.
  private static int compare(Object one, Object other) {
    return ((Comparable<Object>) one).compareTo(other);
  }
}
