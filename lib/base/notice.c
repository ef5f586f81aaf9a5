#include "base/notice.h"

#include "base/descriptors.h"
#include "base/files.h"
#include "base/guard.h"
#include "base/hash.h"
#include "base/stacks.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    KEPT_MAX = 200,
    DELIVERY_MS_MAX = 1000
};

struct notice {
    uint64_t key;
    bool printed;
    bool from_other_process;
    char text[NOTICE_MAX];
};

static struct buffer notices = {.paged = true};
static bool holding;
static bool silent;
static uint64_t generation;
static bool problem_reported;
static char markers[PATH_MAX];
static void (*keeper)(const char *text);

static void print_line(const char *text)
{
    if (silent || !descriptor_2_is_for_errors())
        return;
    char line[PATH_MAX + NOTICE_MAX];
    text_format(line, sizeof line - 1, "papitrace: %s", text);
    size_t length = strlen(line);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)line[i] < ' ')
            line[i] = ' '; /* a name must not break the line or drive the terminal */
    line[length++] = '\n';
    if (write(STDERR_FILENO, line, length) != (ssize_t)length)
        guard_note_failed_write();
}

static bool first_in_job(uint64_t key)
{
    char path[PATH_MAX];
    if (silent || !markers[0] || !path_format(path, "%s%016llx", markers, (unsigned long long)key))
        return true;
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno != EEXIST;
    close(fd);
    return true;
}

static struct notice *notice_at(size_t index)
{
    return &BUFFER_ITEMS(&notices, struct notice)[index];
}

static size_t notices_count(void)
{
    return BUFFER_COUNT(&notices, struct notice);
}

static void print_waiting(void)
{
    for (size_t i = 0; i < notices_count(); i++) {
        if (!notice_at(i)->printed && first_in_job(notice_at(i)->key))
            print_line(notice_at(i)->text);
        notice_at(i)->printed = true;
    }
}

static void add(uint64_t key, const char *text, bool from_other_process)
{
    if (notices_count() >= KEPT_MAX) {
        text = "there were more notices than can be kept; resolve those above to see the rest";
        key = hash_text(text);
    }
    for (size_t i = 0; i < notices_count(); i++)
        if (notice_at(i)->key == key)
            return;
    struct notice *added = BUFFER_PUSH(&notices, struct notice);
    if (!added) {
        print_line(text);
        return;
    }
    added->key = key;
    added->from_other_process = from_other_process;
    text_format(added->text, sizeof added->text, "%s", text);
    if (keeper && !from_other_process)
        keeper(text); /* first, as that tells whether the host has closed its descriptors */
    if (!holding)
        print_waiting();
}

enum kind {
    BY_TEXT,
    BY_FORMAT,
    REMARK,
    PLAIN
};

struct message {
    enum kind kind;
    const char *format;
    va_list arguments;
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* it was checked where it was given */
static void give(void *opaque)
{
    struct message *message = opaque;
    char text[PATH_MAX + NOTICE_MAX];
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized)
    vsnprintf(text, sizeof text, message->format, message->arguments);
    problem_reported |= message->kind == BY_TEXT;
    if (message->kind == PLAIN)
        print_line(text);
    else
        add(hash_text(message->kind == BY_TEXT ? text : message->format), text, false);
}
#pragma GCC diagnostic pop

#define DEFINE_MESSAGE(function, its_kind)                                                         \
    void function(const char *format, ...)                                                         \
    {                                                                                              \
        struct message message = {.kind = (its_kind), .format = format};                           \
        va_start(message.arguments, format);                                                       \
        stack_call_locked(give, &message);                                                         \
        va_end(message.arguments);                                                                 \
    }

DEFINE_MESSAGE(notice, BY_TEXT)
DEFINE_MESSAGE(notice_once, BY_FORMAT)
DEFINE_MESSAGE(say, PLAIN)
DEFINE_MESSAGE(remark, REMARK)

bool notices_report_anything(void)
{
    return notices_count() > 0 && !silent;
}

bool notices_report_problem(void)
{
    return problem_reported;
}

void notices_reset(bool hold)
{
    buffer_clear(&notices);
    generation++;
    holding = hold;
    problem_reported = false;
    markers[0] = '\0';
    keeper = NULL;
}

uint64_t notices_generation(void)
{
    return generation;
}

void notices_set_quiet(bool quiet)
{
    silent = quiet;
}

void notices_keep_with(void (*keep)(const char *text))
{
    keeper = keep;
    for (size_t i = 0, count = notices_count(); keep && i < count; i++) {
        struct notice past = *notice_at(i); /* `keep` may raise a notice, which moves the list */
        if (!past.from_other_process)
            keep(past.text);
    }
}

void notices_share(const char *marker_prefix)
{
    path_format(markers, "%s", marker_prefix);
}

void notices_release(void)
{
    holding = false;
    print_waiting();
}

void notices_await_delivery(void)
{
    struct stat status;
    if (fstat(STDERR_FILENO, &status) != 0 || !S_ISFIFO(status.st_mode))
        return;
    int unread = 0;
    for (int waited = 0;
         waited < DELIVERY_MS_MAX && ioctl(STDERR_FILENO, FIONREAD, &unread) == 0 && unread > 0;
         waited++)
        usleep(1000);
}

static void pack_waiting(void *context, struct buffer *message)
{
    (void)context;
    struct guard guard;
    guard_enter_locked(&guard);
    for (size_t i = 0; i < notices_count(); i++) {
        if (notice_at(i)->printed)
            continue;
        buffer_put_number(message, notice_at(i)->key);
        buffer_put_text(message, notice_at(i)->text);
        notice_at(i)->printed = !message->failed;
    }
    guard_leave(&guard);
}

static void adopt(void *context, struct cursor *message)
{
    (void)context;
    struct guard guard;
    guard_enter_locked(&guard);
    while (cursor_left(message) > 0 && !message->failed) {
        uint64_t key = cursor_number(message);
        add(key, cursor_text(message), true);
    }
    guard_leave(&guard);
}

void notices_merge(const struct team *team)
{
    struct guard guard;
    guard_enter_locked(&guard);
    holding = true;
    guard_leave(&guard);

    team_reduce(team, adopt, pack_waiting, NULL);

    guard_enter_locked(&guard);
    notices_release();
    guard_leave(&guard);
}
