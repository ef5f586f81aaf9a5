#include "common/command.h"

#include "base/files.h"
#include "base/text.h"
#include "common/support.h"

#include <stdlib.h>
#include <string.h>

static const struct command *current;

int command_run(const struct command *command, int argc, char **argv)
{
    current = command;
    return command->run(argc, argv);
}

void usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_error(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try: papitrace %s%s--help\n", current ? current->name : "",
            current ? " " : "");
    exit(EXIT_USAGE);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    /* A leading + stops at the first operand, and the colon tells a missing value apart. */
    char all_letters[64];
    bool stops = letters[0] == '+';
    text_format(all_letters, sizeof all_letters, "%s:%s", stops ? "+" : "", letters + stops);
    opterr = 0;
    int option = getopt_long(argc, argv, all_letters, options, NULL);
    if (option == ':')
        usage_error("%s needs a value", argv[optind - 1]);
    if (option != '?')
        return option;
    if (optopt == 'h' || (optopt == 0 && strcmp(argv[optind - 1], "--help") == 0)) {
        printf("Usage: papitrace %s %s\n\n%s", current->name, current->usage, current->help);
        exit(EXIT_SUCCESS);
    }
    const char *word = argv[optind - 1];
    size_t name_end = strcspn(word, "=");
    for (; strncmp(word, "--", 2) == 0 && word[name_end] && options->name; options++)
        if (options->val == optopt && strncmp(options->name, word + 2, name_end - 2) == 0)
            usage_error("--%s takes no value", options->name);
    if (optopt > ' ' && optopt <= '~')
        usage_error("-%c is not an option of papitrace %s", optopt, current->name);
    usage_error("%s is not an option of papitrace %s", word, current->name);
}

const char *only_operand(int argc, char **argv)
{
    if (argc - optind != 1)
        usage_error("name one trace: its folder, or its .otf2 file");
    return argv[optind];
}

size_t choose_word(const char *option, const char *value, const char *words)
{
    char word[32];
    size_t position = 0;
    for (const char *rest = words; text_next_item(&rest, word, sizeof word); position++)
        if (text_equal_nocase(value, word))
            return position;
    usage_error("%s takes one of %s; not \"%s\"", option, words, value);
}

uint32_t positive_number(const char *option, const char *value)
{
    uint32_t number = 0;
    if (!name_number(value, "", &number) || number == 0)
        usage_error("%s takes a positive number, not \"%s\"", option, value);
    return number;
}
