/* The commands of script.c. Each file adds a table of them. */
#ifndef SCRIPT_H
#define SCRIPT_H

#include <stddef.h>

/* A command is a word, then `argument_count` words, then a { block } if it `has_block`. */
struct command {
    const char *name;
    int argument_count;
    int has_block;
    int (*run)(char **arguments);
};

extern const struct command api_commands[];
extern const size_t api_command_count;
extern const struct command host_commands[];
extern const struct command hostile_commands[];
extern const struct command mpi_commands[];

/* Runs commands up to the closing brace, or the end of the script. */
void run_block(char **words);

long number(const char *word);

#endif
