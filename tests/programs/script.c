/* Runs its arguments as a little program, such as: begin a thread { pairs b 10 } end a
 * A command that returns something other than 0 prints its name and that value. */
#include "script.h"
#include "resident.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

long number(const char *word)
{
    return strtol(word, NULL, 10);
}

static const struct command *command_named(const char *name)
{
    const struct command *tables[] = {api_commands, host_commands, hostile_commands, mpi_commands};
    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++)
        for (const struct command *command = tables[i]; command->name; command++)
            if (strcmp(command->name, name) == 0)
                return command;
    fprintf(stderr, "script: no command %s\n", name);
    abort();
}

static char **skip_block(char **words)
{
    int depth = 0;
    do
        depth += (strcmp(*words, "{") == 0) - (strcmp(*words, "}") == 0);
    while (*++words && depth > 0);
    return words;
}

void run_block(char **words)
{
    words += *words && strcmp(*words, "{") == 0;
    while (*words && strcmp(*words, "}") != 0) {
        const struct command *command = command_named(*words++);
        errno = EDOM;
        int result = command->run(words);
        if (command >= api_commands && command < api_commands + api_command_count && errno != EDOM)
            printf("%s changed errno\n", command->name);
        if (result != 0) {
            printf("%s %d\n", command->name, result);
            fflush(stdout);
        }
        words += command->argument_count;
        if (command->has_block)
            words = skip_block(words);
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    stay_resident();
    run_block(argv + 1);
    return 0;
}
