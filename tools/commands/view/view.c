/* papitrace view: writes one HTML file that needs nothing else, or serves it. */
#include "analysis/trace_file.h"
#include "base/files.h"
#include "commands/view/page.h"
#include "commands/view/serve.h"
#include "common/command.h"
#include "common/output_file.h"

#include <stdlib.h>

/* A file shows no finer detail than this share of its range, so its index need not keep any. */
#define FILE_GRAIN 0x1p-17
#define FILE_EVENTS_UNMERGED 2000000

/* Waits and their causes need the whole run, so the options choose only what the page holds. */
static void choose_part(struct viewed *viewed, struct selection *selection, bool is_served)
{
    const struct trace *trace = viewed->analysis.trace;
    selection_resolve(selection, trace);
    viewed->from = nanoseconds_at(trace, MAX_OF(selection->from, trace->start));
    viewed->to = nanoseconds_at(trace, MIN_OF(selection->to, trace->start + trace->length));
    if (!is_served && trace->event_count > FILE_EVENTS_UNMERGED && !selection->from_text &&
        !selection->to_text)
        viewed->index.grain = (viewed->to - viewed->from) * FILE_GRAIN;
    viewed->ranks = selection->ranks;
    *selection = (struct selection){0};
    selection_resolve(selection, trace);
}

static int write_file(struct viewed *viewed, const char *output)
{
    char beside_anchor[PATH_MAX];
    path_format(beside_anchor, "%s.html", viewed->analysis.trace->stem);
    output = output ? output : beside_anchor;
    FILE *out = output_begin(output);
    collect(viewed);
    page_write(out, viewed, false);
    output_commit(out);
    if (out != stdout)
        printf("Page written to %s\n", output);
    return EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"serve", no_argument, NULL, 's'},
                                            {"port", required_argument, NULL, 'p'},
                                            SELECTION_OPTIONS,
                                            {0}};
    struct selection selection = {0};
    const char *output = NULL;
    bool is_served = false;
    uint32_t port = 0;
    for (int option; (option = next_option(argc, argv, "o:", options)) != -1;) {
        selection_take_option(&selection, option, optarg);
        output = option == 'o' ? optarg : output;
        port = option == 'p' ? positive_number("--port", optarg) : port;
        is_served |= option == 's';
    }
    if (is_served && output)
        usage_error("--serve writes no file, so leave out either it or --output");
    if (port > UINT16_MAX || (port && !is_served))
        usage_error("--port goes with --serve, and takes a number up to 65535");
    struct viewed viewed = {
        .analysis = {.trace = trace_open(only_operand(argc, argv)), .selection = &selection}};
    choose_part(&viewed, &selection, is_served);
    if (!is_served)
        return write_file(&viewed, output);
    int listener = serve_prepare((uint16_t)port);
    collect(&viewed);
    return serve(listener, &viewed);
}

const struct command view_command = {
    .name = "view",
    .summary = "make a web page with a timeline, a profile and flame graphs",
    .usage = "[OPTION...] TRACE",
    .help =
        "Writes one HTML file that works offline. A large trace is summarised; --serve, or a\n"
        "narrower range of time or ranks, brings back the detail.\n\n"
        "  -o, --output FILE    the page, instead of traces.html beside the anchor\n"
        "      --serve          answer each zoom in full detail, on loopback, until interrupted\n"
        "      --port NUMBER    serve there, instead of on any free port\n" SELECTION_HELP,
    .run = run};
