package io.bloomfold.sparktest;

import java.io.StringWriter;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.config.Configurator;

/** Captures Bloomfold's log. */
final class Logged {
  private static final String NAME = "io.bloomfold";

  private Logged() {}

  static String during(Runnable calls) {
    StringWriter log = new StringWriter();
    Appender appender = WriterAppender.newBuilder().setName("test").setTarget(log).build();
    appender.start();
    Logger logger = (Logger) LogManager.getLogger(NAME);
    logger.addAppender(appender);
    logger.setAdditive(false);
    Configurator.setLevel(NAME, Level.INFO);
    try {
      calls.run();
    } finally {
      Configurator.setLevel(NAME, Level.OFF);
      logger.removeAppender(appender);
    }
    return log.toString();
  }
}
