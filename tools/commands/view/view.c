/* papitrace view: writes one HTML file that needs nothing else. */
#include "analysis/trace_file.h"
#include "base/files.h"
#include "commands/report/formats.h"
#include "commands/view/timeline.h"
#include "common/command.h"
#include "common/support.h"

#include <stdlib.h>
#include <string.h>

enum {
    PROFILE_ROWS = 200,
    MATRIX_SIDE_MAX = 128
};

/* The symbols are global, as link-time optimisation may move their users to another object. */
#define EMBED(symbol, file)                                                                        \
    __asm__(".pushsection .rodata\n.globl " #symbol "\n" #symbol ": .incbin \"" PAGE_DIRECTORY     \
            "/" file "\"\n.byte 0\n.popsection");                                                  \
    extern HIDDEN const char symbol[] // NOLINT(bugprone-macro-parentheses)
EMBED(page_html, "page.html");
EMBED(page_css, "page.css");
EMBED(timeline_js, "timeline.js");
EMBED(page_js, "page.js");

/* Many ranks are grouped, so that the matrix stays readable. */
static void put_matrix(struct json *json, const struct analysis *analysis)
{
    uint32_t ranks = MAX_OF(trace_count_processes(analysis->trace), 1U);
    uint32_t group = (ranks + MATRIX_SIDE_MAX - 1) / MATRIX_SIDE_MAX;
    size_t side = (ranks + group - 1) / group;
    double *cells = allocate(2 * side * side, sizeof *cells);
    const struct buffer *pairs = &analysis->communication.traffic;
    for (size_t i = 0; i < BUFFER_COUNT(pairs, struct traffic); i++) {
        const struct traffic *traffic = &BUFFER_ITEMS(pairs, struct traffic)[i];
        double *cell = &cells[2 * (traffic->from / group * side + traffic->to / group)];
        cell[0] += (double)traffic->bytes;
        cell[1] += (double)traffic->messages;
    }
    json_open(json, "matrix", '{');
    json_number(json, "side", (double)side);
    json_number(json, "group", group);
    json_open(json, "cells", '[');
    for (size_t i = 0; i < 2 * side * side; i++)
        json_number(json, NULL, cells[i]);
    json_close(json, ']');
    json_close(json, '}');
    free(cells);
}

/* Copies the page up to its next placeholder, and returns what follows that. */
static const char *copy_up_to(FILE *out, const char *page, const char *placeholder)
{
    const char *found = must_have(strstr(page, placeholder));
    fwrite(page, 1, (size_t)(found - page), out);
    return found + strlen(placeholder);
}

static void write_page(FILE *out, const struct analysis *analysis,
                       const struct message_subset *messages)
{
    const char *rest = copy_up_to(out, page_html, "/* style */");
    fputs(page_css, out);
    rest = copy_up_to(out, rest, "\"data\"");
    struct json json = {.out = out};
    struct report report = report_of(analysis, EXCLUSIVE, PROFILE_ROWS);
    json_open(&json, NULL, '{');
    report_as_json(&report, &json, "report");
    put_matrix(&json, analysis);
    timeline_write(&json, analysis, messages);
    json_close(&json, '}');
    rest = copy_up_to(out, rest, "/* script */");
    fprintf(out, "%s%s%s", timeline_js, page_js, rest);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'}, SELECTION_OPTIONS, {0}};
    struct selection selection = {0};
    const char *output = NULL;
    for (int option; (option = next_option(argc, argv, "o:", options)) != -1;)
        if (!selection_take_option(&selection, option, optarg))
            output = optarg;
    struct message_subset messages = {0};
    struct analysis analysis = {
        .trace = trace_open(only_operand(argc, argv)),
        .selection = &selection,
        .communication = {.on_message = message_subset_add, .context = &messages}};
    selection_resolve(&selection, analysis.trace);

    char beside_anchor[PATH_MAX];
    path_format(beside_anchor, "%s.html", analysis.trace->stem);
    output = output ? output : beside_anchor;
    FILE *out = output_begin(output);
    analysis_run(&analysis);
    write_page(out, &analysis, &messages);
    output_commit(out);
    if (out != stdout)
        printf("Page written to %s\n", output);
    return EXIT_SUCCESS;
}

const struct command view_command = {
    .name = "view",
    .summary = "make a web page with a zoomable timeline",
    .usage = "[OPTION...] TRACE",
    .help =
        "Writes one HTML file that works offline. A large trace is summarised; a narrower range\n"
        "of time or ranks brings back the detail.\n\n"
        "  -o, --output FILE    the page, instead of traces.html beside the "
        "anchor\n" SELECTION_HELP,
    .run = run};
