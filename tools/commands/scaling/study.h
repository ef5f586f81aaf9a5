/* Runs of one program at several sizes, each compared with the smallest. */
#ifndef PAPITRACE_TOOLS_COMMANDS_SCALING_STUDY_H
#define PAPITRACE_TOOLS_COMMANDS_SCALING_STUDY_H

#include "base/buffer.h"

enum figure {
    FIGURE_RANKS,
    FIGURE_THREADS,
    FIGURE_SECONDS,
    FIGURE_WORKING_SECONDS,
    FIGURE_SPEED_UP,
    FIGURE_IDEAL_SPEED_UP,
    FIGURE_GLOBAL,
    FIGURE_COMPUTATION,
    FIGURE_PARALLEL,
    FIGURE_LOAD_BALANCE,
    FIGURE_COMMUNICATION,
    FIGURE_COUNT
};

extern const struct figure_words {
    const char *key, *label;
} figure_words[FIGURE_COUNT];

struct scaled_run {
    const char *trace;
    size_t given;          /* its place on the command line */
    double useful_seconds; /* the mean of the ranks */
    double figures[FIGURE_COUNT];
};

/* A region's exclusive time or a sampled function's own time. */
struct scaled_part {
    const char *name;
    bool is_function;
    double *seconds; /* for each run in the order given */
    double lost;     /* seconds over the ideal, in the largest run */
    double stops_at; /* the threads of the first run from which it stays well below the ideal */
};

struct study {
    bool is_weak;
    struct scaled_run *runs; /* from the smallest to the largest */
    size_t count;
    struct buffer parts; /* those that stop scaling, the costliest first */
};

struct figure_text {
    char text[24];
};
struct figure_text text_of_figure(const struct scaled_run *run, enum figure figure);

struct study study_runs(char *const *traces, size_t count, bool is_weak);

#endif
