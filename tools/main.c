/* The papitrace command: picks the subcommand, and explains itself. */
#include "common/command.h"

#include "adapters/mpi_entry/catalog.h"
#include "base/text.h"
#include "common/installation.h"
#include "common/support.h"
#include "job/settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A subcommand is a file or folder of commands/ that defines NAME_command, and a name here. */
#define COMMANDS(X)                                                                                \
    X(run)                                                                                         \
    X(status) X(finish) X(list) X(report) X(view) X(export) X(diff) X(scaling) X(events) X(doctor)

#define DECLARE(name) extern const struct command name##_command;
#define ADDRESS(name) &name##_command,
COMMANDS(DECLARE)
static const struct command *const commands[] = {COMMANDS(ADDRESS)};

static void print_help(FILE *out)
{
    fputs("Usage: papitrace COMMAND [OPTION...]\n"
          "       papitrace --help | --version\n\n"
          "Records code regions, PAPI counters and MPI calls into OTF2 traces.\n\n"
          "Commands, each with its own --help:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nSettings of a traced program, from its environment:\n", out);
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        const struct setting_definition *setting = &setting_definitions[i];
        fprintf(out, "  %-31s %s", setting->name, setting->help);
        if (setting->keywords)
            fprintf(out, ": %s", setting->keywords);
        if (setting->preset[0])
            fprintf(out, " [%s]", setting->preset);
        fputc('\n', out);
    }
}

static void print_version(void)
{
    puts(PACKAGE_STRING);
    char library[PATH_MAX];
    struct buffer list =
        installation_library(library) ? catalog_read(library, "") : (struct buffer){0};
    for (size_t i = 0; i < BUFFER_COUNT(&list, struct installed_adapter); i++)
        if (!BUFFER_ITEMS(&list, struct installed_adapter)[i].is_stale)
            printf("MPI adapter: %s\n", BUFFER_ITEMS(&list, struct installed_adapter)[i].name);
    buffer_release(&list);
}

static int dispatch(int argc, char **argv)
{
    const char *name = argv[0];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(name, "--version") == 0) {
        print_version();
        return EXIT_SUCCESS;
    }
    struct nearest nearest = nearest_to(name);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return command_run(commands[i], argc, argv);
        nearest_consider(&nearest, commands[i]->name);
    }
    if (nearest.name[0])
        usage_error("%s is not a command. Did you mean %s?", name, nearest.name);
    usage_error("%s is not a command", name);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        return fail("cannot write the output (%s)", text_of_error(errno));
    return status;
}
