package io.bloomfold.cli.internal.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What one event log tells. The names of the public fields are those of the report's JSON. */
public final class Application {
  public final String log;
  public String name = "";

  /** Whether the log reaches the application's end. */
  public boolean complete;

  /** The queries that failed or had not ended, which are left out of all else. */
  public int unfinishedQueries;

  public long shuffledBytes;

  /** The descriptions of the queries that are listed, by their numbers in the SQL tab. */
  public final Map<Long, String> queries = new TreeMap<>();

  public final List<Shuffle> wouldSave = new ArrayList<>();
  public final List<UsedFilter> filters = new ArrayList<>();
  public final List<UnfilteredJoin> unfilteredJoins = new ArrayList<>();

  /** A shuffle that a filter would make smaller, for a join or a dedup. */
  public record Shuffle(
      long query,
      String operation,
      String tables,
      long rows,
      long rowsInVain,
      long bytes,
      long savedBytes) {}

  /** A filter that a join or a dedup had. */
  public record UsedFilter(
      long query,
      String operation,
      String tables,
      long rows,
      long savedRows,
      long savedBytes,
      long skippedFiles,
      long buildMillis,
      long waitMillis) {}

  /** A join that got no filter, with the bytes that were shuffled for it. */
  public record UnfilteredJoin(long query, String tables, long bytes, String reason) {}

  Application(String log) {
    this.log = log;
  }
}
