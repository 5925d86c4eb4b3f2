/* The rule's time against the loop's, over batch size, as SVG with logarithmic axes. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "verify/report/html/parts.h"

enum { WIDTH = 340, HEIGHT = 230, LEFT = 66, RIGHT = 298, TOP = 12, BOTTOM = 188, MOST_TICKS = 6 };

/* The rows of one name and shapes. */
typedef struct {
  const vc_bench_row *begin, *end;
} sweep;

/* From the logarithms of values to positions. */
typedef struct {
  double low, high;
  double start, stop;
} scale;

typedef struct {
  scale x, y;
  const vc_bench_row *largest; /* the timed row with the largest batch, or NULL */
} frame;

static double position(scale along, double value) {
  double share =
      along.high > along.low ? (log10(value) - along.low) / (along.high - along.low) : 0.5;
  return along.start + share * (along.stop - along.start);
}

static void widen(scale *along, double value) {
  along->low = fmin(along->low, log10(value));
  along->high = fmax(along->high, log10(value));
}

static frame frame_of(sweep rows) {
  frame made = {
      {INFINITY, -INFINITY, LEFT + 10, RIGHT - 6}, {INFINITY, -INFINITY, BOTTOM, TOP}, NULL};
  for (const vc_bench_row *row = rows.begin; row < rows.end; row++) {
    if (row->status != VC_BENCH_TIMED)
      continue;
    widen(&made.x, (double)row->batch);
    widen(&made.y, row->microseconds[VC_BY_RULE]);
    widen(&made.y, row->microseconds[VC_BY_LOOP]);
    if (!made.largest || row->batch > made.largest->batch)
      made.largest = row;
  }
  made.y.low = floor(made.y.low);
  made.y.high = floor(made.y.high) + 1;
  return made;
}

static vc_phrase spell_time(double microseconds) {
  static const char *const units[] = {"ns", "µs", "ms", "s"};
  double figure = 1e3 * microseconds;
  int unit = 0;
  for (; figure >= 999.5 && unit + 1 < VC_LENGTH(units); unit++)
    figure /= 1e3;
  return vc_spell("%.3g %s", figure, units[unit]);
}

static void write_time_axis(FILE *page, scale y) {
  int step = (int)vc_divide_up((int64_t)(y.high - y.low), MOST_TICKS);
  for (int power = (int)y.low; power <= (int)y.high; power += step) {
    double at = position(y, pow(10, power));
    vc_markup(page, "<path class=\"tick\" d=\"M%d %.1fH%d\"/>", LEFT, at, RIGHT);
    vc_markup(page, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n", LEFT - 6, at + 4,
              spell_time(pow(10, power)).text);
  }
  vc_markup(page,
            "<text transform=\"translate(11 %d) rotate(-90)\" text-anchor=\"middle\">"
            "time per call (log)</text>\n",
            (TOP + BOTTOM) / 2);
}

/* The sizes that were timed are labelled, as far as there is room. */
static void write_batch_axis(FILE *page, sweep rows, scale x) {
  double last = -INFINITY;
  for (const vc_bench_row *row = rows.begin; row < rows.end; row++) {
    double at = position(x, (double)row->batch);
    if (row->status != VC_BENCH_TIMED || fabs(at - last) * MOST_TICKS < RIGHT - LEFT)
      continue;
    last = at;
    vc_markup(page, "<path class=\"tick\" d=\"M%.1f %dv5\"/>", at, BOTTOM);
    vc_markup(page, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n", at, BOTTOM + 18,
              vc_spell_count(row->batch).text);
  }
  vc_markup(page, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">batch size (log)</text>\n",
            (LEFT + RIGHT) / 2, HEIGHT - 5);
}

/* The timed row with the least batch above `batch`, or NULL: `bench` takes sizes in any order. */
static const vc_bench_row *row_after(sweep rows, int64_t batch) {
  const vc_bench_row *next = NULL;
  for (const vc_bench_row *row = rows.begin; row < rows.end; row++)
    if (row->status == VC_BENCH_TIMED && row->batch > batch && (!next || row->batch < next->batch))
      next = row;
  return next;
}

/* Two labels that would overlap are moved apart. */
static double label_height(const frame *plot, vc_method method) {
  const double half_line = 6.5;
  const double *times = plot->largest->microseconds;
  double own = position(plot->y, times[method]);
  double other = position(plot->y, times[method == VC_BY_RULE ? VC_BY_LOOP : VC_BY_RULE]);
  double middle = (own + other) / 2;
  bool is_above = own < other || (own == other && method == VC_BY_LOOP);
  return 4 + (is_above ? fmin(own, middle - half_line) : fmax(own, middle + half_line));
}

static void write_series(FILE *page, sweep rows, const frame *plot, vc_method method) {
  const char *name = vc_method_name(method);
  vc_markup(page, "<g class=\"%s\"><polyline points=\"", name);
  for (const vc_bench_row *row = row_after(rows, 0); row; row = row_after(rows, row->batch))
    vc_markup(page, "%.1f,%.1f ", position(plot->x, (double)row->batch),
              position(plot->y, row->microseconds[method]));
  vc_markup(page, "\"/>\n");
  for (const vc_bench_row *row = row_after(rows, 0); row; row = row_after(rows, row->batch))
    vc_markup(
        page,
        "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"><title>%s, batch %s: %s</title></circle>\n",
        position(plot->x, (double)row->batch), position(plot->y, row->microseconds[method]), name,
        vc_spell_count(row->batch).text, spell_time(row->microseconds[method]).text);
  vc_markup(page, "<text x=\"%.1f\" y=\"%.1f\">%s</text></g>\n",
            position(plot->x, (double)plot->largest->batch) + 9, label_height(plot, method), name);
}

static void write_plot(FILE *page, sweep rows, const frame *plot) {
  const vc_bench_row *largest = plot->largest;
  double speed_up = largest->microseconds[VC_BY_LOOP] / largest->microseconds[VC_BY_RULE];
  vc_markup(page,
            "<figure><figcaption><code>%s</code><span>%s%s%s× as %s as the loop at batch %s</span>"
            "</figcaption>\n",
            largest->name, largest->shapes, largest->shapes[0] ? ": " : "",
            vc_spell_figure(fmax(speed_up, 1 / speed_up)).text, speed_up < 1 ? "slow" : "fast",
            vc_spell_count(largest->batch).text);
  vc_markup(page, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"Times of %s\">\n", WIDTH,
            HEIGHT, largest->name);
  write_time_axis(page, plot->y);
  write_batch_axis(page, rows, plot->x);
  write_series(page, rows, plot, VC_BY_LOOP);
  write_series(page, rows, plot, VC_BY_RULE);
  vc_markup(page, "</svg>");
  if (largest->note[0])
    vc_markup(page, "<p>%s</p>", largest->note);
  vc_markup(page, "</figure>\n");
}

static void write_untimed(FILE *page, const vc_timings *timings) {
  int count = 0;
  for (const vc_bench_row *row = timings->rows; row < timings->rows + timings->count; row++) {
    if (row->status == VC_BENCH_TIMED)
      continue;
    if (count++ == 0)
      vc_markup(page, "<h3>Not timed</h3><dl class=\"list\">\n");
    vc_markup(page, "<dt><code>%s</code><dd>at batch %s, %s\n", row->name,
              vc_spell_count(row->batch).text, row->note);
  }
  if (count)
    vc_markup(page, "</dl>\n");
}

void vc_html_plots(FILE *page, const vc_timings *timings) {
  if (timings->count == 0) {
    vc_markup(page, "<p class=\"note\">This report has no timings. <code>--plot OP</code> times an "
                    "op, and <code>--timings FILE</code> plots the output of "
                    "<code>bench --json</code>.</p>\n");
    return;
  }
  vc_markup(page, "<p class=\"note\">The best time of one call, on %s with %d thread%s.</p>\n",
            timings->cpu.text, timings->threads, vc_plural(timings->threads));
  vc_markup(page, "<div class=\"plots\">\n");
  const vc_bench_row *end = timings->rows + timings->count;
  for (sweep rows = {timings->rows, timings->rows}; rows.begin < end; rows.begin = rows.end) {
    while (rows.end < end && strcmp(rows.end->name, rows.begin->name) == 0 &&
           strcmp(rows.end->shapes, rows.begin->shapes) == 0)
      rows.end++;
    frame plot = frame_of(rows);
    if (plot.largest)
      write_plot(page, rows, &plot);
  }
  vc_markup(page, "</div>\n");
  write_untimed(page, timings);
}
