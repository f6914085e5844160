package io.bloomfold.spark.internal.plan;

import io.bloomfold.spark.internal.shim.Seqs;
import io.bloomfold.spark.internal.shim.Shim;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.ColumnarRule;
import org.slf4j.LoggerFactory;

/** The plug-in, if any, that replaces a session's operators by its own. */
public enum ColumnarEngine {
  NONE,
  /** A version of DataFusion Comet that the rules have been tested with. */
  COMET,
  OTHER;

  private static final Set<String> SAID = ConcurrentHashMap.newKeySet();

  /** Returns a session's engine, and says once if that leaves its queries without filters. */
  public static ColumnarEngine of(SparkSession spark) {
    List<ColumnarRule> rules = Seqs.list(Shim.engine(spark).sessionState().columnarRules());
    if (spark.conf().get("spark.comet.enabled", "true").trim().equalsIgnoreCase("false")) {
      rules.removeIf(ColumnarEngine::isComet);
    }
    if (rules.isEmpty()) {
      return NONE;
    } else if (rules.size() == 1 && isComet(rules.get(0)) && isTested(rules.get(0))) {
      return COMET;
    }
    warnOnce(
        "Of columnar plug-ins, Bloomfold knows only Comet 1.2; joins and dedup get no filters under "
            + rules.stream().map(rule -> rule.getClass().getName()).toList());
    return OTHER;
  }

  public static void warnOnce(String message) {
    if (SAID.add(message)) {
      LoggerFactory.getLogger(ColumnarEngine.class).warn(message);
    }
  }

  private static boolean isComet(ColumnarRule rule) {
    return rule.getClass().getName().startsWith("org.apache.comet.");
  }

  private static boolean isTested(ColumnarRule comet) {
    try {
      Object version =
          Class.forName("org.apache.comet.package", true, comet.getClass().getClassLoader())
              .getMethod("COMET_VERSION")
              .invoke(null);
      return version.toString().startsWith("1.2.");
    } catch (ReflectiveOperationException anotherVersion) {
      return false;
    }
  }
}
