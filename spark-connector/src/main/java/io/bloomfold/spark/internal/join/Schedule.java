package io.bloomfold.spark.internal.join;

import io.bloomfold.spark.internal.join.exec.JoinSettings;
import io.bloomfold.spark.internal.join.exec.ProbeExec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the transfers that pay, and with them the order of the stages. The exchange with the
 * fewest estimated rows goes first, and may filter all that come later. So no stage waits for
 * itself, and those that need nothing from each other run at the same time.
 */
final class Schedule {
  /** A source must keep at most this share of its rows to count as selective. */
  private static final double SELECTIVE = 0.5;

  /** A source with no condition is tried only on a site with this many times its rows. */
  private static final double MUCH_LARGER = 4;

  /** A filter that may save little needs this many times the least scan. */
  private static final double LARGE = 16;

  /** What a key costs to read from a shuffle, in rows shuffled. A broadcast's cost half. */
  private static final double BUILD_COST = 0.25;

  /** What it costs to wait while a source reads a row, as a share of shuffling one. */
  private static final double WAIT_COST = 0.125;

  private static final int MOST_FILTERS = 3;

  /**
   * A chosen transfer.
   *
   * @param causes the conditions that it brings to its site
   * @param paysAlone false if it is needed only to make its site a better source
   */
  record Choice(Transfer transfer, Map<Integer, Double> causes, boolean paysAlone) {
    /**
     * Returns whether this filter makes a later one more selective. It does not if its join is
     * inside the later one's source, where it drops the same rows anyway.
     */
    private boolean feeds(Choice later) {
      return transfer.site().isWithin(later.transfer.source())
          && !transfer.join().isWithin(later.transfer.source())
          && !Collections.disjoint(causes.keySet(), later.causes.keySet());
    }
  }

  private final long minScanBytes;
  private final Reuse reuse;
  private final boolean forComet;
  private final Map<PlanNode, List<Transfer>> undecided = new LinkedHashMap<>();
  private final Set<PlanNode> unordered = new LinkedHashSet<>();
  private final Map<PlanNode, List<Choice>> decided = new LinkedHashMap<>();
  private final Set<PlanNode> requested = new HashSet<>();
  private final List<Choice> bypasses = new ArrayList<>();
  private final Map<PlanNode, Estimate> sources = new HashMap<>();
  private final Map<PlanNode, Estimate> estimates = new HashMap<>();
  private final Map<PlanNode, Double> toRead = new HashMap<>();

  private Schedule(long minScanBytes, Reuse reuse, boolean forComet) {
    this.forComet = forComet;
    this.minScanBytes = minScanBytes;
    this.reuse = reuse;
  }

  static Schedule of(
      PlanNode root, List<Transfer> transfers, Reuse reuse, long minScanBytes, boolean forComet) {
    Schedule schedule = new Schedule(minScanBytes, reuse, forComet);
    for (Transfer transfer : transfers) {
      schedule.undecided.computeIfAbsent(transfer.site(), site -> new ArrayList<>()).add(transfer);
      PlanNode source = transfer.source();
      transfer.request().ifPresent(request -> schedule.requested.add(source));
      if (source.plan instanceof QueryStageExec) {
        schedule.sources.put(source, schedule.asSource(source));
      } else {
        schedule.unordered.add(source);
      }
    }
    schedule.order(root);
    return schedule;
  }

  /** Orders the sources below a node, and then decides on the sites that are left there. */
  private void order(PlanNode scope) {
    unordered.remove(scope);
    while (true) {
      Optional<PlanNode> next =
          unordered.stream()
              .filter(source -> source.isWithin(scope))
              .min(Comparator.comparingDouble(this::rank));
      if (next.isEmpty()) {
        break;
      }
      order(next.get());
    }
    for (PlanNode site : List.copyOf(undecided.keySet())) {
      if (site.isWithin(scope)) {
        decided.put(site, best(site, unfiltered(site)));
        bypass(site).ifPresent(bypasses::add);
        undecided.remove(site);
      }
    }
    sources.put(scope, asSource(scope));
    // The new source changes only the estimates of the sites that it could filter, and those above.
    for (List<Transfer> transfers : undecided.values()) {
      if (transfers.stream().anyMatch(transfer -> transfer.source() == scope)) {
        for (PlanNode stale = transfers.get(0).site(); stale != null; stale = stale.parent) {
          estimates.remove(stale);
        }
      }
    }
  }

  /**
   * An input with no condition seldom filters another, so it goes first only if much smaller. But
   * {@code BloomJoin} always filters by the smaller side, which must therefore come first.
   */
  private double rank(PlanNode exchange) {
    Estimate estimate = asSource(exchange);
    // An input of unknown size goes first only where the other side is large enough to wait for it.
    return estimate.rows()
        * (estimate.rows() < estimate(exchange).rows() ? MUCH_LARGER : 1)
        * (estimate.kept() <= SELECTIVE || requested.contains(exchange) ? 1 : MUCH_LARGER);
  }

  private Estimate asSource(PlanNode exchange) {
    Estimate estimate = estimate(exchange);
    return estimate.withRows(RowEstimates.untilMeasured(exchange).orElse(estimate.rows()));
  }

  private Estimate estimate(PlanNode node) {
    Estimate estimate = estimates.get(node);
    if (estimate == null) {
      estimate = unfiltered(node);
      for (Choice choice : decided.containsKey(node) ? decided.get(node) : best(node, estimate)) {
        estimate = estimate.and(choice.causes);
      }
      estimates.put(node, estimate);
    }
    return estimate;
  }

  private Estimate unfiltered(PlanNode node) {
    return RowEstimates.of(node, node.children.stream().map(this::estimate).toList());
  }

  /** Returns the filters for a site from the sources so far, the most useful first. */
  private List<Choice> best(PlanNode site, Estimate own) {
    List<Choice> chosen = new ArrayList<>();
    Estimate left = own;
    while (chosen.size() < MOST_FILTERS) {
      Choice best = null;
      double least = Double.POSITIVE_INFINITY;
      for (Transfer transfer : undecided.getOrDefault(site, List.of())) {
        Estimate source = sources.get(transfer.source());
        Choice choice =
            source == null || transfer.keepsRows()
                ? null
                : judge(transfer, source, left, chosen.isEmpty());
        if (source != null && choice != null) {
          double cost =
              left.rows() * Estimate.product(choice.causes)
                  + source.rows() * BUILD_COST / (transfer.source().isBroadcast() ? 2 : 1)
                  + WAIT_COST * toRead.computeIfAbsent(transfer.source(), RowEstimates::toRead);
          if (cost < least) {
            least = cost;
            best = choice;
          }
        }
      }
      if (best == null) {
        break;
      }
      chosen.add(best);
      left = left.and(best.causes);
    }
    return chosen;
  }

  private @Nullable Choice judge(Transfer transfer, Estimate source, Estimate site, boolean first) {
    Map<Integer, Double> causes = source.beyond(site);
    double kept = Estimate.product(causes);
    boolean broadcast = transfer.source().isBroadcast();
    boolean savesShuffle = transfer.savesShuffle();
    double bytes = transfer.site().bytesToRead();
    boolean paysAlone;
    if (first && isWanted(transfer, source, site)) {
      causes.put(transfer.source().plan.id(), 1.0);
      paysAlone = true;
    } else if (transfer.request().isPresent()) {
      return null;
    } else if (kept <= SELECTIVE) {
      if (source.rows() > site.rows() * (broadcast ? MUCH_LARGER : 1)) {
        return null;
      } else if (!savesShuffle) {
        // A native broadcast join costs no more than a probe does.
        paysAlone =
            !forComet
                && ScanBounds.scanOf(transfer.site()).isPresent()
                && bytes >= LARGE * minScanBytes;
      } else {
        paysAlone =
            first
                ? bytes >= leastBytes(transfer)
                : bytes * site.kept() >= (broadcast ? 1 : LARGE) * minScanBytes;
      }
    } else if (first
        && savesShuffle
        && source.rows() * MUCH_LARGER <= site.rows()
        && !transfer.site().exists(node -> node.plan instanceof ProbeExec)) {
      // Nothing says that it will drop rows, but a small table often lacks most keys of a large
      // one.
      causes.put(transfer.source().plan.id(), 1.0);
      paysAlone = bytes >= (broadcast ? LARGE : 1) * minScanBytes;
      if (!paysAlone) {
        return null;
      }
    } else {
      return null;
    }
    return reuse.allows(transfer, kept) ? new Choice(transfer, causes, paysAlone) : null;
  }

  /** A small site does not wait for a source that reads far more than it does. */
  private double leastBytes(Transfer transfer) {
    double wait = WAIT_COST * transfer.source().bytesToRead();
    return Math.max((double) minScanBytes, Math.min(LARGE * minScanBytes, wait));
  }

  /** {@code BloomJoin} filters the larger side, however small it is and however much may pass. */
  private static boolean isWanted(Transfer transfer, Estimate source, Estimate site) {
    JoinSettings settings = transfer.settings();
    return transfer.join().lacksRequestedProbe()
        && (settings.forced() || transfer.savesShuffle())
        && (settings.filterLeft().isPresent() || source.rows() <= site.rows());
  }

  /**
   * Returns a filter by which a site's rows may go around their join. A sample has the last word.
   */
  private Optional<Choice> bypass(PlanNode site) {
    Estimate own = unfiltered(site);
    for (Transfer transfer : undecided.getOrDefault(site, List.of())) {
      Estimate source = sources.get(transfer.source());
      if (source != null
          && transfer.keepsRows()
          && reuse.allows(transfer, 1)
          && (isWanted(transfer, source, own)
              || (site.scanBytes >= LARGE * minScanBytes
                  && source.rows() * MUCH_LARGER <= own.rows()))) {
        return Optional.of(new Choice(transfer, Map.of(), true));
      }
    }
    return Optional.empty();
  }

  /** Says why a safe transfer was not chosen, and what would change that. */
  String whyNot(Transfer transfer) {
    String side = transfer.side();
    Estimate site = unfiltered(transfer.site());
    Estimate source = asSource(transfer.source());
    double kept = Estimate.product(source.beyond(site));
    boolean selective = kept <= SELECTIVE && !transfer.keepsRows();
    boolean mustBeLarge = transfer.keepsRows() || (!selective && transfer.source().isBroadcast());
    double least =
        mustBeLarge ? LARGE * minScanBytes : selective ? leastBytes(transfer) : minScanBytes;
    if (!reuse.allows(transfer, selective ? kept : 1)) {
      return "the %s side is used elsewhere too, and a filter would make it run twice"
          .formatted(side);
    } else if (transfer.site().bytesToRead() < least) {
      return "the %s side reads %.0f bytes, and a filter pays from %.0f bytes; lower spark.bloomfold.auto.minScanBytes, or add the hint BLOOMFOLD"
          .formatted(side, transfer.site().bytesToRead(), least);
    } else if (source.rows() * (selective ? 1 : MUCH_LARGER) <= site.rows()) {
      return "the %s side has the filter of another join".formatted(side);
    }
    return "the %s side is expected to have %.0f rows, and the other %.0f with %s selective condition; BloomJoin would filter it anyway"
        .formatted(side, site.rows(), source.rows(), selective ? "a" : "no");
  }

  /** Leaves out the filters of small inputs, unless they lead to one that saves a large shuffle. */
  List<Choice> needed() {
    List<Choice> all = decided.values().stream().flatMap(List::stream).toList();
    Deque<Choice> needed = new ArrayDeque<>();
    List<Choice> worthAWait = new ArrayList<>();
    for (int i = all.size() - 1; i >= 0; i--) {
      Choice choice = all.get(i);
      boolean feeds = worthAWait.stream().anyMatch(choice::feeds);
      if (choice.paysAlone || feeds) {
        needed.addFirst(choice);
      }
      if (feeds || (choice.paysAlone && choice.transfer.savesShuffle())) {
        worthAWait.add(choice);
      }
    }
    // Rows that a later join would drop are better dropped than read twice.
    for (Choice bypass : bypasses) {
      if (needed.stream()
          .noneMatch(other -> other.transfer.site().isWithin(bypass.transfer.site()))) {
        needed.addLast(bypass);
      }
    }
    return List.copyOf(needed);
  }
}
