/* What a subcommand is, and how it reads its options. A mistake in them ends the program with a
 * message. */
#ifndef PAPITRACE_TOOLS_COMMON_COMMAND_H
#define PAPITRACE_TOOLS_COMMON_COMMAND_H

#include "base/compiler.h"

#include <getopt.h>
#include <stddef.h>
#include <stdint.h>

enum {
    EXIT_USAGE = 2
};

struct command {
    const char *name;
    const char *summary;
    const char *usage;
    const char *help;

    /* `argv[0]` is the subcommand's name. Returns the exit status. */
    int (*run)(int argc, char **argv);
};

int command_run(const struct command *command, int argc, char **argv);

/* getopt_long that handles --help and mistakes itself, by ending the program. */
int next_option(int argc, char **argv, const char *letters, const struct option *options);

/* The one trace that is left after the options. */
const char *only_operand(int argc, char **argv);

/* The position of an option's value in a list of words. */
size_t choose_word(const char *option, const char *value, const char *words);

uint32_t positive_number(const char *option, const char *value);

_Noreturn void usage_error(const char *format, ...) PRINTF_LIKE(1);

#endif
