package io.bloomfold.benchmarks.report;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Paint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.util.Comparator;
import java.util.List;
import org.jfree.chart.ChartUtils;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.CategoryAxis;
import org.jfree.chart.axis.LogAxis;
import org.jfree.chart.axis.NumberTickUnit;
import org.jfree.chart.labels.ItemLabelAnchor;
import org.jfree.chart.labels.ItemLabelPosition;
import org.jfree.chart.labels.StandardCategoryItemLabelGenerator;
import org.jfree.chart.plot.CategoryPlot;
import org.jfree.chart.plot.PlotOrientation;
import org.jfree.chart.plot.ValueMarker;
import org.jfree.chart.renderer.category.BarRenderer;
import org.jfree.chart.renderer.category.StandardBarPainter;
import org.jfree.chart.ui.TextAnchor;
import org.jfree.data.category.DefaultCategoryDataset;

/** Draws the column "Ratio" of a table of queries as bars from a line at 1x, the best first. */
final class QueryChart {
  private static final Color GAIN = new Color(0x0072b2);
  private static final Color LOSS = new Color(0xe69f00);
  private static final Color TOTAL = new Color(0x333333);

  private record Bar(String query, double ratio) {
    Color color() {
      if (query.equals("Total")) {
        return TOTAL;
      }
      return ratio < 1 ? LOSS : GAIN;
    }
  }

  private QueryChart() {}

  /** Writes the image beside the data file. The column after the ratio is that of the peer. */
  static void draw(Path csv) throws IOException {
    List<String[]> table =
        Files.readAllLines(csv).stream().map(line -> line.split(",", -1)).toList();
    int column = List.of(table.get(0)).indexOf("Ratio");
    String axis =
        "times as fast as "
            + (table.get(0)[column + 1].startsWith("Comet") ? "Comet alone" : "stock Spark");
    Path image = Path.of(csv.toString().replaceFirst("csv$", "png"));
    List<Bar> bars =
        table.stream()
            .skip(1)
            .map(row -> new Bar(row[0], Double.parseDouble(row[column])))
            .sorted(Comparator.comparingDouble(Bar::ratio).reversed())
            .toList();
    DefaultCategoryDataset data = new DefaultCategoryDataset();
    bars.forEach(bar -> data.addValue(bar.ratio(), axis, bar.query()));
    CategoryAxis queries = new CategoryAxis();
    queries.setLowerMargin(0.005);
    queries.setUpperMargin(0.005);
    LogAxis ratios = new LogAxis(axis + " (log scale; more is better)");
    ratios.setBase(2);
    ratios.setTickUnit(new NumberTickUnit(1));
    ratios.setNumberFormatOverride(new DecimalFormat("0.###x"));
    ratios.setRange(
        Math.min(0.5, bars.get(bars.size() - 1).ratio()) / 1.25,
        Math.max(2, bars.get(0).ratio()) * 1.25);
    CategoryPlot plot = new CategoryPlot(data, queries, ratios, renderer(bars));
    plot.setOrientation(PlotOrientation.HORIZONTAL);
    plot.addRangeMarker(new ValueMarker(1, Color.BLACK, new BasicStroke(1.5f)));
    JFreeChart chart = new JFreeChart(plot);
    chart.removeLegend();
    chart.setBackgroundPaint(Color.WHITE);
    ChartUtils.saveChartAsPNG(image.toFile(), chart, 760, 60 + 14 * bars.size());
  }

  private static BarRenderer renderer(List<Bar> bars) {
    BarRenderer renderer =
        new BarRenderer() {
          @Override
          public Paint getItemPaint(int series, int item) {
            return bars.get(item).color();
          }
        };
    renderer.setBase(1);
    renderer.setBarPainter(new StandardBarPainter());
    renderer.setShadowVisible(false);
    renderer.setDefaultItemLabelGenerator(
        new StandardCategoryItemLabelGenerator("{2}", new DecimalFormat("0.00")));
    renderer.setDefaultItemLabelsVisible(true);
    renderer.setDefaultPositiveItemLabelPosition(
        new ItemLabelPosition(ItemLabelAnchor.OUTSIDE3, TextAnchor.CENTER_LEFT));
    renderer.setDefaultNegativeItemLabelPosition(
        new ItemLabelPosition(ItemLabelAnchor.OUTSIDE9, TextAnchor.CENTER_RIGHT));
    return renderer;
  }
}
