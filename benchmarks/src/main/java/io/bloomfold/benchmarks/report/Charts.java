package io.bloomfold.benchmarks.report;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.geom.Ellipse2D;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jfree.chart.ChartUtils;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.LogAxis;
import org.jfree.chart.axis.NumberTickUnit;
import org.jfree.chart.axis.SymbolAxis;
import org.jfree.chart.plot.PlotOrientation;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.XYErrorRenderer;
import org.jfree.data.xy.YIntervalSeries;
import org.jfree.data.xy.YIntervalSeriesCollection;

/**
 * Draws each image of a page from the table that follows it, which is a benchmark's output. So a
 * chart cannot disagree with its figures. The image's text names the axis.
 */
public final class Charts {
  private static final Pattern IMAGE_AND_TABLE =
      Pattern.compile("!\\[(.+)]\\((.+\\.png)\\)\n\n((?:\\|.*\n)+)");
  private static final Pattern SAMPLES =
      Pattern.compile("([\\d.]+)(?: \\(([\\d.]+) to ([\\d.]+)\\))?");

  private static final Pattern NOT_A_TIME = Pattern.compile("Bits|MB");

  /** These stay apart for readers who confuse red and green. */
  private static final int[] COLORS = {0x0072b2, 0xe69f00, 0x009e73, 0x777777};

  private Charts() {}

  /** Draws the images of each page in the directory, and one for each data file in its charts. */
  public static void draw(Path directory) throws IOException {
    try (DirectoryStream<Path> pages = Files.newDirectoryStream(directory, "*.md")) {
      for (Path page : pages) {
        drawPage(page);
      }
    }
    try (DirectoryStream<Path> suites =
        Files.newDirectoryStream(directory.resolve("charts"), "*.csv")) {
      for (Path suite : suites) {
        QueryChart.draw(suite);
      }
    }
  }

  private static void drawPage(Path page) throws IOException {
    Matcher found = IMAGE_AND_TABLE.matcher(Files.readString(page));
    while (found.find()) {
      List<String[]> table =
          found
              .group(3)
              .replace("`", "")
              .lines()
              .filter(line -> !line.startsWith("|---"))
              .map(line -> line.substring(2).split(" \\| ?", -1))
              .toList();
      Path image = page.resolveSibling(found.group(2));
      Files.createDirectories(image.resolveSibling(""));
      ChartUtils.saveChartAsPNG(
          image.toFile(), chart(found.group(1), table), 760, 70 + 30 * table.size());
    }
  }

  private static JFreeChart chart(String unit, List<String[]> table) {
    List<String[]> rows = table.subList(1, table.size());
    SymbolAxis names =
        new SymbolAxis(null, rows.stream().map(row -> row[0]).toArray(String[]::new));
    names.setInverted(true);
    LogAxis times = new LogAxis(unit + " (log scale; less is better)");
    times.setBase(2);
    times.setTickUnit(new NumberTickUnit(1));
    times.setNumberFormatOverride(new DecimalFormat("0.###"));
    XYErrorRenderer dots = new XYErrorRenderer();
    dots.setDrawXError(false);
    dots.setErrorStroke(new BasicStroke(1.5f));
    for (int series = 0; series < COLORS.length; series++) {
      dots.setSeriesPaint(series, new Color(COLORS[series]));
      dots.setSeriesShape(series, new Ellipse2D.Double(-4, -4, 8, 8));
    }
    XYPlot plot = new XYPlot(series(table.get(0), rows), names, times, dots);
    plot.setOrientation(PlotOrientation.HORIZONTAL);
    plot.setDomainGridlinesVisible(false);
    JFreeChart chart = new JFreeChart(plot);
    chart.setBackgroundPaint(Color.WHITE);
    return chart;
  }

  /** A figure from one round is its own range. */
  private static double number(Matcher cell, int group) {
    return Double.parseDouble(Objects.requireNonNullElse(cell.group(group), cell.group(1)));
  }

  /** Takes each column of times. */
  private static YIntervalSeriesCollection series(String[] header, List<String[]> rows) {
    YIntervalSeriesCollection all = new YIntervalSeriesCollection();
    for (int column = 1; column < header.length; column++) {
      YIntervalSeries series = new YIntervalSeries(header[column]);
      for (int row = 0; row < rows.size(); row++) {
        Matcher cell = SAMPLES.matcher(rows.get(row)[column]);
        if (cell.matches() && !NOT_A_TIME.matcher(header[column]).find()) {
          series.add(
              row + 0.15 * (all.getSeriesCount() - 1),
              number(cell, 1),
              number(cell, 2),
              number(cell, 3));
        }
      }
      if (!series.isEmpty()) {
        all.addSeries(series);
      }
    }
    return all;
  }
}
