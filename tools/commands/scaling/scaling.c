/* papitrace scaling: compares runs of different sizes. */
#include "base/text.h"
#include "commands/scaling/page.h"
#include "common/command.h"
#include "common/csv.h"
#include "common/json.h"
#include "common/output_file.h"
#include "common/support.h"
#include "common/terminal.h"

#include <stdlib.h>

enum format {
    TEXT,
    JSON,
    CSV,
    HTML,
    NO_FORMAT
};

enum {
    TEXT_ROWS = 15
};

static const struct scaled_part *part_at(const struct study *study, size_t index)
{
    return &BUFFER_ITEMS(&study->parts, struct scaled_part)[index];
}

static void print_runs(const struct study *study, const char *heading, const enum figure *figures,
                       size_t count)
{
    puts(heading);
    for (const struct scaled_run *run = study->runs; run < study->runs + study->count; run++) {
        for (size_t i = 0; i < count; i++)
            print_cells("%*s", i ? 10 : 8, text_of_figure(run, figures[i]).text);
        print_last_cell("%s", run->trace);
    }
}

static void as_text(const struct study *study, size_t top)
{
    static const enum figure times[] = {FIGURE_RANKS,    FIGURE_THREADS,
                                        FIGURE_SECONDS,  FIGURE_WORKING_SECONDS,
                                        FIGURE_SPEED_UP, FIGURE_IDEAL_SPEED_UP};
    static const enum figure efficiencies[] = {FIGURE_THREADS,      FIGURE_GLOBAL,
                                               FIGURE_COMPUTATION,  FIGURE_PARALLEL,
                                               FIGURE_LOAD_BALANCE, FIGURE_COMMUNICATION};
    print_sentence("", "%s scaling. The working time leaves out the start and end of MPI.",
                   study->is_weak ? "Weak" : "Strong");
    print_runs(study, "   ranks   threads  run time   working  speed-up     ideal  run", times,
               COUNT_OF(times));
    puts("\nEfficiencies: global = computation x parallel, and parallel = balance x comm.");
    print_runs(study, " threads    global   comput.  parallel   balance     comm.  run",
               efficiencies, COUNT_OF(efficiencies));

    size_t count = BUFFER_COUNT(&study->parts, struct scaled_part);
    if (count == 0) {
        puts("\nNo region stops scaling.");
        return;
    }
    printf("\nWhat stops scaling, by its time where it is longest\n%10s%10s%10s%14s  region or "
           "function\n",
           "smallest", "largest", "too much", "from threads");
    for (size_t i = 0; i < MIN_OF(count, top); i++) {
        const struct scaled_part *part = part_at(study, i);
        print_cells("%10s%10s%10s%14.0f", text_of_duration(part->seconds[study->runs->given]).text,
                    text_of_duration(part->seconds[study->runs[study->count - 1].given]).text,
                    text_of_duration(part->lost).text, part->stops_at);
        print_last_cell("%s%s", short_name(part->name), part->is_function ? " (sampled)" : "");
    }
    print_rest(count, top, "of them");
}

static void put_parts(const struct study *study, bool are_functions, struct json *json)
{
    json_open(json, are_functions ? "functions" : "regions", '[');
    for (size_t i = 0; i < BUFFER_COUNT(&study->parts, struct scaled_part); i++) {
        const struct scaled_part *part = part_at(study, i);
        if (part->is_function != are_functions)
            continue;
        json_open(json, NULL, '{');
        json_text(json, "name", part->name);
        json_number(json, "lost_seconds", part->lost);
        json_number(json, "from_threads", part->stops_at);
        json_open(json, "seconds", '[');
        for (size_t run = 0; run < study->count; run++)
            json_number(json, NULL, part->seconds[study->runs[run].given]);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void as_json(const struct study *study, FILE *out)
{
    struct json json = {.out = out};
    json_open(&json, NULL, '{');
    json_text(&json, "scaling", study->is_weak ? "weak" : "strong");
    json_open(&json, "runs", '[');
    for (const struct scaled_run *run = study->runs; run < study->runs + study->count; run++) {
        json_open(&json, NULL, '{');
        json_text(&json, "trace", run->trace);
        for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
            json_number(&json, figure_words[figure].key, run->figures[figure]);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    put_parts(study, false, &json);
    put_parts(study, true, &json);
    json_close(&json, '}');
}

static void as_csv(const struct study *study, FILE *out)
{
    size_t parts = BUFFER_COUNT(&study->parts, struct scaled_part);
    fputs("trace", out);
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        fprintf(out, ",%s", figure_words[figure].key);
    for (size_t i = 0; i < parts; i++)
        csv_next_heading(out,
                         part_at(study, i)->is_function ? "seconds in function " : "seconds in ",
                         part_at(study, i)->name, "");
    fputc('\n', out);
    for (const struct scaled_run *run = study->runs; run < study->runs + study->count; run++) {
        csv_text(out, run->trace);
        for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
            csv_next_number(out, run->figures[figure]);
        for (size_t i = 0; i < parts; i++)
            csv_next_number(out, part_at(study, i)->seconds[run->given]);
        fputc('\n', out);
    }
}

static enum format format_for(const char *output)
{
    if (!output)
        return TEXT;
    return text_ends_with(output, ".json") ? JSON : text_ends_with(output, ".csv") ? CSV : HTML;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"weak", no_argument, NULL, 'w'},         {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'}, {"top", required_argument, NULL, 't'},
        {"full-names", no_argument, NULL, 'n'},   {0}};
    bool is_weak = false;
    size_t format = NO_FORMAT;
    size_t top = TEXT_ROWS;
    const char *output = NULL;
    for (int option; (option = next_option(argc, argv, "o:", options)) != -1;) {
        is_weak |= option == 'w';
        format = option == 'f' ? choose_word("--format", optarg, "text, json, csv, html") : format;
        output = option == 'o' ? optarg : output;
        top = option == 't' ? positive_number("--top", optarg) : top;
        if (option == 'n')
            terminal_keep_full_names();
    }
    format = format == NO_FORMAT ? format_for(output) : format;
    if (argc - optind < 2)
        usage_error("name at least two runs of different sizes");
    if (format == TEXT && output)
        usage_error("-o is for json, csv and html. Redirect the text with >");

    FILE *out = output_begin(output ? output : "-");
    struct study study = study_runs(argv + optind, (size_t)(argc - optind), is_weak);
    if (study.runs[study.count - 1].figures[FIGURE_IDEAL_SPEED_UP] == 1)
        fail("note: all these runs have as many threads. To compare such runs, use papitrace diff");
    if (format == TEXT)
        as_text(&study, top);
    else
        (format == JSON ? as_json : format == CSV ? as_csv : study_as_page)(&study, out);
    output_commit(out);
    if (out != stdout)
        printf("Written to %s\n", output);
    return EXIT_SUCCESS;
}

const struct command scaling_command = {
    .name = "scaling",
    .summary = "compare runs of different sizes, and say what stops scaling",
    .usage = "[OPTION...] TRACE TRACE...",
    .help =
        "Gives each run's time, speed-up and efficiencies against the smallest, and the regions\n"
        "and functions that stop scaling.\n\n"
        "      --weak           the problem grows with the threads; otherwise it is the same\n"
        "      --format FORMAT  text, json, csv, or html for a page with charts\n"
        "  -o, --output FILE    write there; a page, unless the name ends in .json or .csv\n"
        "      --top N          regions and functions in the text [15]\n"
        "      --full-names     " FULL_NAMES_HELP,
    .run = run};
