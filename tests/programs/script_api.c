/* Commands that call papitrace. The word NULL stands for a null pointer. */
#include "resident.h"
#include "script.h"

#include <errno.h>
#include <papitrace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *text(const char *word)
{
    return strcmp(word, "NULL") == 0 ? NULL : word;
}

/* Every name goes through one buffer, which is wiped afterwards. */
static int call_with_buffer(int (*function)(const char *), const char *word)
{
    static _Thread_local char buffer[256];
    if (!text(word) || strlen(word) >= sizeof buffer)
        return function(text(word));
    snprintf(buffer, sizeof buffer, "%s", word);
    int result = function(buffer);
    memset(buffer, 'x', sizeof buffer - 1);
    return result;
}

static int begin(char **arguments)
{
    return call_with_buffer(papitrace_region_begin, arguments[0]);
}

static int end(char **arguments)
{
    return call_with_buffer(papitrace_region_end, arguments[0]);
}

static papitrace_region handle_of(const char *word)
{
    return word[0] == '#' ? (papitrace_region)number(word + 1)
                          : papitrace_region_define(word, NULL, 0);
}

static int define(char **arguments)
{
    return !papitrace_region_define(text(arguments[0]), text(arguments[1]),
                                    (int)number(arguments[2]));
}

static int enter(char **arguments)
{
    return papitrace_region_enter(handle_of(arguments[0]));
}

static int leave(char **arguments)
{
    return papitrace_region_leave(handle_of(arguments[0]));
}

static int pairs(char **arguments)
{
    papitrace_region region = handle_of(arguments[0]);
    int result = 0;
    for (long left = number(arguments[1]); left > 0; left--) {
        result |= papitrace_region_enter(region);
        result |= papitrace_region_leave(region);
    }
    return result;
}

/* names PREFIX COUNT: one pair each of COUNT different regions. */
static int names(char **arguments)
{
    int result = 0;
    for (long i = 0; i < number(arguments[1]) && result == 0; i++) {
        char name[128];
        snprintf(name, sizeof name, "%s%ld", arguments[0], i);
        result = papitrace_region_begin(name);
        papitrace_region_end(name);
    }
    return result;
}

/* touch NAME PAGES: a region in which exactly that many pages fault, and nothing else does. */
static int touch(char **arguments)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = (size_t)number(arguments[1]) * page_size;

    /* Another thread's mlockall fills a writable mapping that is not yet marked to be left empty.
     */
    volatile char *pages = mmap(NULL, size + 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stay_resident();
    madvise((void *)pages, size + 1, MADV_NOHUGEPAGE);
    mprotect((void *)pages, size + 1, PROT_READ | PROT_WRITE);
    int result = papitrace_region_begin(arguments[0]);
    for (size_t offset = 0; offset < size; offset += page_size)
        pages[offset] = 1;
    result |= papitrace_region_end(arguments[0]);
    munmap((void *)pages, size + 1);
    return result;
}

static int rewind_begin(char **arguments)
{
    return call_with_buffer(papitrace_rewind_begin, arguments[0]);
}

static int keep(char **arguments)
{
    return papitrace_rewind_end(text(arguments[0]), 1);
}

static int discard(char **arguments)
{
    return papitrace_rewind_end(text(arguments[0]), 0);
}

static int sample(char **arguments)
{
    return call_with_buffer(papitrace_region_sample, arguments[0]);
}

static int role(char **arguments)
{
    return papitrace_region_set_role(handle_of(arguments[0]), (int)number(arguments[1]));
}

static int set(char **arguments)
{
    return papitrace_set(text(arguments[0]), text(arguments[1]));
}

/* metric NAME UNIT VALUE: a double if the value has a point. */
static int metric(char **arguments)
{
    if (strchr(arguments[2], '.'))
        return papitrace_metric_double(text(arguments[0]), text(arguments[1]),
                                       strtod(arguments[2], NULL));
    return papitrace_metric_int(text(arguments[0]), text(arguments[1]), number(arguments[2]));
}

/* parameter NAME VALUE: an integer if the value is one. */
static int parameter(char **arguments)
{
    if (number(arguments[1]) != 0)
        return papitrace_parameter_int(text(arguments[0]), number(arguments[1]));
    return papitrace_parameter_string(text(arguments[0]), text(arguments[1]));
}

/* strings COUNT: that many different values of one parameter. */
static int strings(char **arguments)
{
    int result = 0;
    for (long i = 0; i < number(arguments[0]) && result == 0; i++) {
        char value[32];
        snprintf(value, sizeof value, "%ld", i);
        result = papitrace_parameter_string("p", value);
    }
    return result;
}

static int scope(char **arguments)
{
    PAPITRACE_SCOPE(arguments[0]);
    run_block(arguments + 1);
    errno = EDOM;
    return 0;
}

#define PLAIN_COMMAND(name)                                                                        \
    static int name(char **arguments)                                                              \
    {                                                                                              \
        (void)arguments;                                                                           \
        return papitrace_##name();                                                                 \
    }

PLAIN_COMMAND(recording_enable)
PLAIN_COMMAND(recording_disable)
PLAIN_COMMAND(recording_enabled)
PLAIN_COMMAND(init)
PLAIN_COMMAND(finalize)
PLAIN_COMMAND(is_initialized)
PLAIN_COMMAND(is_finalized)

const struct command api_commands[] = {
    {"begin", 1, 0, begin},
    {"end", 1, 0, end},
    {"define", 3, 0, define},
    {"enter", 1, 0, enter},
    {"leave", 1, 0, leave},
    {"pairs", 2, 0, pairs},
    {"names", 2, 0, names},
    {"touch", 2, 0, touch},
    {"rewind", 1, 0, rewind_begin},
    {"keep", 1, 0, keep},
    {"discard", 1, 0, discard},
    {"sample", 1, 0, sample},
    {"role", 2, 0, role},
    {"set", 2, 0, set},
    {"metric", 3, 0, metric},
    {"parameter", 2, 0, parameter},
    {"strings", 1, 0, strings},
    {"scope", 1, 1, scope},
    {"on", 0, 0, recording_enable},
    {"off", 0, 0, recording_disable},
    {"is_on", 0, 0, recording_enabled},
    {"init", 0, 0, init},
    {"finalize", 0, 0, finalize},
    {"is_initialized", 0, 0, is_initialized},
    {"is_finalized", 0, 0, is_finalized},
    {0},
};
const size_t api_command_count = sizeof api_commands / sizeof api_commands[0];
