/* The papitrace command: picks the subcommand, and explains itself. */
#include "command.h"

#include "base/settings.h"
#include "base/text.h"
#include "support.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command *const commands[] = {&run_command,    &finish_command, &report_command,
                                                 &view_command,   &export_command, &diff_command,
                                                 &events_command, &doctor_command};

static const struct command *current;

__attribute__((format(printf, 1, 0))) static void print_error(const char *format, va_list arguments)
{
    char text[8192];
    vsnprintf(text, sizeof text, format, arguments);
    fputs("papitrace: ", stderr);
    print_safely(stderr, text);
    fputc('\n', stderr);
}

int fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_error(format, arguments);
    va_end(arguments);
    return EXIT_FAILURE;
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
    if (optopt > ' ' && optopt <= '~')
        usage_error("-%c is not an option of papitrace %s", optopt, current->name);
    usage_error("%s is not an option of papitrace %s", argv[optind - 1], current->name);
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
        if (text_equal(value, word))
            return position;
    usage_error("%s takes one of %s; not \"%s\"", option, words, value);
}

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

static int dispatch(int argc, char **argv)
{
    const char *name = argv[0];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(name, "--version") == 0) {
        puts(PACKAGE_STRING);
        return EXIT_SUCCESS;
    }
    struct nearest nearest = nearest_to(name);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0) {
            current = commands[i];
            return current->run(argc, argv);
        }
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
