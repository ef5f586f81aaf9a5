#include "job/notice.h"

#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "host/descriptors.h"
#include "host/guard.h"
#include "host/stacks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    KEPT_MAX = 200,
    DELIVERY_MS_MAX = 1000
};

enum kind {
    BY_TEXT,
    BY_FORMAT,
    REMARK,
    FOOTNOTE,
    PLAIN,
    FROM_OTHER_PROCESS
};

struct notice {
    uint64_t key;
    bool printed;
    enum kind kind;
    char text[NOTICE_MAX];
};

static struct buffer notices = {.paged = true};
static bool holding;
static atomic_bool silent;
static atomic_bool problem_reported;
static char markers[PATH_MAX];
static notice_visitor *keeper;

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
        file_note_failed_write();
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

/* Returns the notice as it is kept, or NULL if it is known already. Without the memory to keep it,
 * it is printed at once. */
static const char *add(uint64_t key, const char *text, enum kind kind)
{
    if (notices_count() >= KEPT_MAX) {
        text = "there were more notices than can be kept; resolve those above to see the rest";
        key = hash_text(text);
    }
    for (size_t i = 0; i < notices_count(); i++)
        if (notice_at(i)->key == key)
            return NULL;
    struct notice *added = BUFFER_PUSH(&notices, struct notice);
    if (!added) {
        print_line(text);
        return NULL;
    }
    added->key = key;
    added->kind = kind;
    added->printed = kind == FOOTNOTE;
    text_format(added->text, sizeof added->text, "%s", text);
    return added->text;
}

/* The keeper takes the journal's lock, so it is called outside ours. It comes before the printing,
 * because its write reveals whether the host has closed its descriptors. */
static void raise_notice(uint64_t key, const char *text, enum kind kind)
{
    char copy[NOTICE_MAX];
    struct guard guard;
    guard_enter(&guard, LOCK_NOTICES);
    const char *added = add(key, text, kind);
    notice_visitor *keep = keeper;
    text_format(copy, sizeof copy, "%s", added ? added : "");
    guard_leave(&guard);
    if (!added)
        return;
    if (keep)
        keep(copy, NULL);
    GUARD(LOCK_NOTICES);
    if (!holding)
        print_waiting();
}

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
    if (message->kind == BY_TEXT)
        problem_reported = true;
    if (message->kind == PLAIN)
        print_line(text);
    else
        raise_notice(hash_text(message->kind == BY_TEXT ? text : message->format), text,
                     message->kind);
}
#pragma GCC diagnostic pop

#define DEFINE_MESSAGE(function, its_kind)                                                         \
    void function(const char *format, ...)                                                         \
    {                                                                                              \
        struct message message = {.kind = (its_kind), .format = format};                           \
        va_start(message.arguments, format);                                                       \
        stack_call_guarded(NO_LOCK, give, &message);                                               \
        va_end(message.arguments);                                                                 \
    }

DEFINE_MESSAGE(notice, BY_TEXT)
DEFINE_MESSAGE(notice_once, BY_FORMAT)
DEFINE_MESSAGE(say, PLAIN)
DEFINE_MESSAGE(remark, REMARK)
DEFINE_MESSAGE(footnote, FOOTNOTE)

bool notices_report_anything(void)
{
    GUARD(LOCK_NOTICES);
    for (size_t i = 0; i < notices_count(); i++)
        if (notice_at(i)->kind != FOOTNOTE)
            return !silent;
    return false;
}

bool notices_report_problem(void)
{
    return problem_reported;
}

void notices_reset(bool hold)
{
    GUARD(LOCK_NOTICES);
    buffer_clear(&notices);
    holding = hold;
    problem_reported = false;
    markers[0] = '\0';
    keeper = NULL;
}

void notices_set_quiet(bool quiet)
{
    silent = quiet;
}

static bool copy_notice(size_t index, struct notice *copy)
{
    GUARD(LOCK_NOTICES);
    if (index < notices_count())
        *copy = *notice_at(index);
    return index < notices_count();
}

void notices_visit(notice_visitor *visit, void *context)
{
    struct notice past;
    for (size_t i = 0; copy_notice(i, &past); i++)
        if (past.kind != FROM_OTHER_PROCESS)
            visit(past.text, context);
}

void notices_keep_with(notice_visitor *keep)
{
    GUARD(LOCK_NOTICES);
    keeper = keep;
}

void notices_share(const char *marker_prefix)
{
    GUARD(LOCK_NOTICES);
    path_format(markers, "%s", marker_prefix);
}

void notices_release(void)
{
    GUARD(LOCK_NOTICES);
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

static void pack_waiting(void *unused, struct buffer *message)
{
    (void)unused;
    GUARD(LOCK_NOTICES);
    for (size_t i = 0; i < notices_count(); i++) {
        if (notice_at(i)->printed)
            continue;
        buffer_put_number(message, notice_at(i)->key);
        buffer_put_text(message, notice_at(i)->text);
        notice_at(i)->printed = !message->failed;
    }
}

static void adopt(void *unused, struct cursor *message)
{
    (void)unused;
    GUARD(LOCK_NOTICES);
    while (cursor_left(message) > 0 && !message->failed) {
        uint64_t key = cursor_number(message);
        add(key, cursor_text(message), FROM_OTHER_PROCESS);
    }
}

static void hold_notices(void)
{
    GUARD(LOCK_NOTICES);
    holding = true;
}

void notices_merge(const struct crew *crew)
{
    hold_notices();
    crew_reduce(crew, adopt, pack_waiting, NULL);
    notices_release();
}
