#include "commands/scaling/page.h"

#include "common/support.h"
#include "common/terminal.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEFT = 64,
    TOP = 14,
    PLOT_WIDTH = 340,
    PLOT_HEIGHT = 220,
    GRID_LINES = 4,
    LINES_MAX = 6
};

static const char *const colors[LINES_MAX] = {"#0072b2", "#d55e00", "#009e73",
                                              "#cc79a7", "#e69f00", "#56b4e9"};

/* Its values are a figure of the runs, or else a part's seconds. */
struct line {
    const char *name;
    enum figure figure;
    const struct scaled_part *part;
};

struct chart {
    const char *title;
    struct line lines[LINES_MAX];
    size_t count;
    double top;
};

static void put_text(FILE *out, const char *text)
{
    char *safe = safe_for_terminal(text);
    for (const char *letter = safe; *letter; letter++)
        *letter == '<' || *letter == '&' ? fprintf(out, "&#%d;", *letter) : fputc(*letter, out);
    free(safe);
}

static double value_of(const struct line *line, const struct scaled_run *run)
{
    return line->part ? line->part->seconds[run->given] : run->figures[line->figure];
}

/* Sizes usually double, so that axis is logarithmic. */
static double x_of(const struct study *study, const struct scaled_run *run)
{
    double span = log(study->runs[study->count - 1].figures[FIGURE_IDEAL_SPEED_UP]);
    return LEFT + PLOT_WIDTH * (span > 0 ? log(run->figures[FIGURE_IDEAL_SPEED_UP]) / span : 0.5);
}

static double y_of(const struct chart *chart, double value)
{
    return TOP + PLOT_HEIGHT * (1 - value / chart->top);
}

/* The least round height that holds every value. */
static double top_of(const struct study *study, const struct chart *chart)
{
    double most = 1e-9;
    for (size_t line = 0; line < chart->count; line++)
        for (size_t run = 0; run < study->count; run++)
            if (isfinite(value_of(&chart->lines[line], &study->runs[run])))
                most = fmax(most, value_of(&chart->lines[line], &study->runs[run]));
    double unit = pow(10, floor(log10(most / GRID_LINES))) / 2;
    return GRID_LINES * unit * ceil(most / GRID_LINES / unit - 1e-9);
}

static void put_axes(const struct study *study, const struct chart *chart, FILE *out)
{
    for (int line = 0; line <= GRID_LINES; line++) {
        double value = chart->top * line / GRID_LINES;
        fprintf(out,
                "<path d='M%d %.1fh%d' stroke='#8884'/><text x='%d' y='%.1f' text-anchor='end'>",
                LEFT, y_of(chart, value), PLOT_WIDTH, LEFT - 8, y_of(chart, value) + 4);
        if (chart->lines->part)
            fputs(text_of_duration(value).text, out);
        else
            fprintf(out, chart->lines->figure >= FIGURE_GLOBAL ? "%.0f%%" : "%g",
                    chart->lines->figure >= FIGURE_GLOBAL ? 100 * value : value);
        fputs("</text>\n", out);
    }
    for (const struct scaled_run *run = study->runs; run < study->runs + study->count; run++)
        fprintf(out, "<text x='%.1f' y='%d' text-anchor='middle'>%.0f</text>\n", x_of(study, run),
                TOP + PLOT_HEIGHT + 18, run->figures[FIGURE_THREADS]);
    fprintf(out, "<text x='%d' y='%d' text-anchor='middle'>threads of all ranks</text>\n",
            LEFT + PLOT_WIDTH / 2, TOP + PLOT_HEIGHT + 36);
}

static void put_chart(const struct study *study, struct chart chart, FILE *out)
{
    chart.top = top_of(study, &chart);
    fprintf(out, "<figure><h2>%s</h2><svg width='%d' height='%d' role='img' aria-label='%s'>\n",
            chart.title, LEFT + PLOT_WIDTH + 24, TOP + PLOT_HEIGHT + 44, chart.title);
    put_axes(study, &chart, out);
    for (size_t line = chart.count; line-- > 0;) {
        fprintf(out, "<polyline stroke='%s' points='", colors[line]);
        for (const struct scaled_run *run = study->runs; run < study->runs + study->count; run++)
            if (isfinite(value_of(&chart.lines[line], run)))
                fprintf(out, "%.1f,%.1f ", x_of(study, run),
                        y_of(&chart, value_of(&chart.lines[line], run)));
        fputs("'/>\n", out);
    }
    fputs("<marker id='dot' viewBox='-1 -1 2 2' markerWidth='3' markerHeight='3'><circle "
          "r='1'/></marker></svg>\n",
          out);
    for (size_t line = 0; line < chart.count; line++) {
        fprintf(out, "<div><b style='color:%s'>&#9632;</b> ", colors[line]);
        put_text(out, chart.lines[line].name);
        fputs("</div>\n", out);
    }
    fputs("</figure>\n", out);
}

static struct chart chart_of_figures(const char *title, enum figure first, enum figure last)
{
    struct chart chart = {.title = title};
    for (enum figure figure = first; figure <= last; figure++)
        chart.lines[chart.count++] = (struct line){figure_words[figure].label, figure, NULL};
    return chart;
}

static void put_table(const struct study *study, FILE *out)
{
    fputs("<table><tr><th>", out);
    for (size_t run = 0; run < study->count; run++) {
        fputs("<th>", out);
        put_text(out, study->runs[run].trace);
    }
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
        fprintf(out, "\n<tr><th>%s", figure_words[figure].label);
        for (size_t run = 0; run < study->count; run++)
            fprintf(out, "<td>%s", text_of_figure(&study->runs[run], figure).text);
    }
    for (size_t i = 0; i < BUFFER_COUNT(&study->parts, struct scaled_part); i++) {
        const struct scaled_part *part = &BUFFER_ITEMS(&study->parts, struct scaled_part)[i];
        fputs("\n<tr><th>time in ", out);
        put_text(out, short_name(part->name));
        for (size_t run = 0; run < study->count; run++)
            fprintf(out, "<td>%s", text_of_duration(part->seconds[study->runs[run].given]).text);
    }
    fputs("\n</table>\n", out);
}

void study_as_page(const struct study *study, FILE *out)
{
    const char *title = study->is_weak ? "Weak scaling" : "Strong scaling";
    fprintf(
        out,
        "<!DOCTYPE html>\n<html lang='en'><meta charset='utf-8'><title>%s</title>\n<style>"
        ":root{color-scheme:light dark;font:14px system-ui,sans-serif}body{margin:1em 2em}"
        "figure{display:inline-block;vertical-align:top;margin:0 1em 1em 0;width:428px}"
        "h2{font-size:1.1em}svg{fill:currentColor}figure "
        "div{margin-left:64px;overflow-wrap:anywhere}"
        "polyline{fill:none;stroke-width:2;marker:url(#dot)}"
        "td,th{padding:.2em .8em;text-align:right}th:first-child{text-align:left;font-weight:400}"
        "</style>\n<h1>%s</h1>\n",
        title, title);
    put_chart(study, chart_of_figures("Speed-up", FIGURE_SPEED_UP, FIGURE_IDEAL_SPEED_UP), out);
    put_chart(study, chart_of_figures("Efficiencies", FIGURE_GLOBAL, FIGURE_COMMUNICATION), out);
    struct chart parts = {.title = "What stops scaling"};
    for (; parts.count < MIN_OF(BUFFER_COUNT(&study->parts, struct scaled_part), (size_t)LINES_MAX);
         parts.count++) {
        const struct scaled_part *part =
            &BUFFER_ITEMS(&study->parts, struct scaled_part)[parts.count];
        parts.lines[parts.count] = (struct line){short_name(part->name), .part = part};
    }
    if (parts.count > 0)
        put_chart(study, parts, out);
    put_table(study, out);
    fputs("</html>\n", out);
}
