package io.bloomfold.cli.internal.report;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import io.bloomfold.hadoop.internal.files.Locations;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.deploy.history.EventLogFileReader;
import org.apache.spark.scheduler.ReplayListenerBus;
import scala.Option;

/** Finds event logs, and replays them with Spark's own reader. */
public final class EventLogs {
  /** Most of a log is the events of tasks, which are passed over unparsed. */
  private static final Pattern OF_A_TASK = Pattern.compile("\\{\"Event\":\"SparkListenerTask");

  private EventLogs() {}

  /**
   * Reads a log, which is a file or the directory of a rolled one, or a directory of logs.
   *
   * @param warnings takes those of a directory's other files, which are left out
   */
  public static List<Application> read(
      String location, Configuration conf, Consumer<String> warnings) throws IOException {
    Path path = Locations.parse(location, conf);
    FileSystem files = Locations.fileSystem(path, conf);
    if (!files.exists(path)) {
      throw new FileNotFoundException(location + ": no such file or directory");
    }
    FileStatus named = files.getFileStatus(path);
    boolean oneLog = EventLogFileReader.apply(files, named).isDefined();
    FileStatus[] entries = oneLog ? new FileStatus[] {named} : files.listStatus(path);
    Arrays.sort(entries);
    List<Application> all = new ArrayList<>();
    for (FileStatus entry : entries) {
      Option<EventLogFileReader> log = EventLogFileReader.apply(files, entry);
      try {
        if (log.isDefined()) {
          all.add(read(log.get()));
        }
      } catch (IOException noLog) {
        if (oneLog) {
          throw noLog;
        }
        warnings.accept(noLog.getMessage());
      }
    }
    if (all.isEmpty()) {
      throw new IOException(location + " holds no event log");
    }
    return all;
  }

  private static Application read(EventLogFileReader log) throws IOException {
    Application application = new Application(Locations.display(log.rootPath()));
    LogListener listener = new LogListener(application);
    ReplayListenerBus bus = new ReplayListenerBus();
    bus.addListener(listener);
    String cause = "";
    try {
      for (FileStatus part : asJava(log.listEventLogFiles())) {
        try (InputStream in = EventLogFileReader.openEventLog(part.getPath(), log.fileSystem())) {
          if (!bus.replay(
              in, application.log, true, line -> !OF_A_TASK.matcher(line).lookingAt())) {
            break;
          }
        }
      }
    } catch (IOException cutOrForeign) {
      cause = ": " + cutOrForeign.getMessage();
    } catch (IllegalArgumentException foreign) {
      // Spark takes any extension for a codec's name, and would advise to configure another.
    }
    if (!listener.hasStarted()) {
      throw new IOException(
          "%s is not an event log as Spark writes and names it, lacks a part, or ends before its application starts%s"
              .formatted(application.log, cause));
    }
    application.wouldSave.sort(Comparator.comparingLong(shuffle -> -shuffle.savedBytes()));
    application.filters.sort(
        Comparator.<Application.UsedFilter>comparingLong(filter -> -filter.savedBytes())
            .thenComparingLong(filter -> -filter.savedRows()));
    application.unfilteredJoins.sort(Comparator.comparingLong(join -> -join.bytes()));
    return application;
  }
}
