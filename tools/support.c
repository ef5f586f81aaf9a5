#include "support.h"

#include "base/clock.h"
#include "base/utf8.h"
#include "command.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *must_have(void *memory)
{
    if (!memory)
        exit(fail("out of memory"));
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return must_have(calloc(count ? count : 1, size));
}

char *copy_of(const char *text)
{
    return must_have(strdup(text));
}

void print_safely(FILE *out, const char *text)
{
    struct buffer valid = {0};
    utf8_append_valid(&valid, text);
    for (const uint8_t *next = must_have(valid.failed ? NULL : valid.data); *next; next++) {
        if (next[0] == 0xc2 && next[1] < 0xa0)
            fprintf(out, "\\u%04x", *++next);
        else if (*next < ' ' || *next == 0x7f)
            fprintf(out, "\\x%02x", *next);
        else
            fputc(*next, out);
    }
    buffer_release(&valid);
}

enum {
    PROGRESS_INTERVAL_NS = 200000000
};

static struct {
    const char *activity; /* NULL if nothing is to be shown */
    uint64_t total, done;
    uint64_t next_ns;
    bool shown;
} progress;

void progress_begin(const char *activity, uint64_t total)
{
    progress.activity = isatty(STDERR_FILENO) && total > 0 ? activity : NULL;
    progress.total = total;
    progress.done = 0;
    progress.next_ns = clock_monotonic_ns() + PROGRESS_INTERVAL_NS;
}

void progress_add(uint64_t amount)
{
    progress.done += amount;
    if (!progress.activity || clock_monotonic_ns() < progress.next_ns)
        return;
    fprintf(stderr, "\r%s: %3.0f%%", progress.activity,
            100 * (double)MIN_OF(progress.done, progress.total) / (double)progress.total);
    progress.next_ns = clock_monotonic_ns() + PROGRESS_INTERVAL_NS;
    progress.shown = true;
}

void progress_end(void)
{
    if (progress.shown)
        fprintf(stderr, "\r%*s\r", (int)strlen(progress.activity) + 6, "");
    progress.activity = NULL;
    progress.shown = false;
}
