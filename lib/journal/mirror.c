#include "journal/mirror.h"

#include "base/clock.h"
#include "base/environment.h"
#include "base/process.h"
#include "base/text.h"
#include "host/guard.h"
#include "job/notice.h"
#include "job/settings.h"
#include "journal/file_system.h"
#include "journal/log.h"
#include "journal/window_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct {
    const char *journal;
    char local[PATH_MAX]; /* "" while the windows are in the journal itself */
    pid_t owner;
    _Atomic int windows_in_use; /* the helper sleeps on it */
    bool has_helper;
    uint64_t interval_ns, next_round_ns;
} mirror;

/* What the file of copies holds of one window. */
struct copy {
    uint64_t position, sequence;
    uint64_t content; /* a hash */
    uint64_t spilled;
};

/* Held during a round of copying, which happens outside the journal's lock. It guards the rest. */
static pthread_mutex_t copying = PTHREAD_MUTEX_INITIALIZER;
static struct buffer copies = {.paged = true}; /* of struct copy, by the window's number */
static uint64_t copies_end;

static bool create_file(const char *name, const char *text)
{
    char path[PATH_MAX];
    int fd = path_format(path, "%s/%s", mirror.journal, name)
                 ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600)
                 : -1;
    if (fd < 0)
        return false;
    bool written = file_write_at(fd, text, strlen(text), 0);
    if (close(fd) == 0 && written)
        return true;
    int error = errno;
    unlink(path);
    errno = error;
    return false;
}

static bool use_local(const char *parent)
{
    char absolute[PATH_MAX];
    char *local = mirror.local;
    bool made = path_make_absolute(absolute, parent) && directory_create_with_parents(absolute) &&
                path_format(local, "%s/" LOCAL_WINDOWS_PREFIX "%016llx", absolute,
                            (unsigned long long)process_unique_number()) &&
                mkdir(local, 0700) == 0;
    if (made && create_file(WINDOW_COPIES_FILE, "") && create_file(WINDOW_POINTER_FILE, local))
        return true;
    int error = errno;
    if (made)
        rmdir(local);
    local[0] = '\0';
    errno = error;
    return false;
}

void mirror_start(const char *journal, const char *wanted, bool journal_suits_windows)
{
    mirror.journal = journal;
    mirror.owner = getpid();
    mirror.windows_in_use = 0;

    /* Each process begins at a moment of its own, so that a job's writes are spread out. */
    mirror.interval_ns = MAX_OF(setting_number(SETTING_SYNC_INTERVAL),
                                setting_definitions[SETTING_SYNC_INTERVAL].smallest);
    mirror.next_round_ns = clock_monotonic_ns() + process_unique_number() % mirror.interval_ns;
    if (wanted[0] && use_local(wanted))
        return;
    if (wanted[0])
        notice("PAPITRACE_JOURNAL_DIR is ignored: cannot write in %.600s (%s). Set it to a folder "
               "that you can write to",
               wanted, text_of_error(errno));
    const char *const candidates[] = {environment_get("TMPDIR"), "/tmp", "/dev/shm"};
    if (journal_suits_windows)
        return;
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i] && file_system_at(candidates[i]).suits_windows &&
            use_local(candidates[i]))
            return;
}

const char *mirror_window_directory(void)
{
    return mirror.local[0] ? mirror.local : mirror.journal;
}

struct round {
    char journal[PATH_MAX];
    char local[PATH_MAX];
    int fd; /* of the copies, once one has changed */
    bool complete;
    int windows_found;
};

static int open_in(const struct round *round, const char *name)
{
    char path[PATH_MAX];
    return path_format(path, "%s/%s", round->journal, name)
               ? open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW)
               : -1;
}

static bool flush_and_close(int fd)
{
    if (fd < 0)
        return true;
    fdatasync(fd);
    return close(fd) == 0;
}

/* A window's two slots take turns, so a death in the middle of a write leaves the copy before. */
static bool write_copy(struct round *round, struct copy *copy, struct buffer *image)
{
    const struct window_header *header = BUFFER_ITEMS(image, struct window_header);
    uint64_t content = hash_bytes(image->data, image->size) | 1;
    if (content == copy->content)
        return true;

    /* A copy is worth little if the blocks before it are still only in this node's cache. */
    char stream[32];
    text_format(stream, sizeof stream, STREAM_PREFIX "%u", header->thread);
    if (header->spilled != copy->spilled)
        flush_and_close(open_in(round, stream));

    if (copy->sequence == 0) {
        copy->position = copies_end;
        copies_end += 2 * (uint64_t)header->size;
    }
    if (round->fd < 0)
        round->fd = open_in(round, WINDOW_COPIES_FILE);
    window_seal_copy(image, copy->sequence + 1);
    if (!file_write_at(round->fd, image->data, image->size,
                       copy->position + copy->sequence % 2 * header->size))
        return false;
    *copy = (struct copy){copy->position, copy->sequence + 1, content, header->spilled};
    return true;
}

static bool copy_window(const char *directory, const char *name, void *context)
{
    struct round *round = context;
    struct buffer image = {.paged = true};
    uint32_t number;
    if (!name_number(name, WINDOW_PREFIX, &number))
        return true;
    struct copy *copy = buffer_slot(&copies, number, sizeof *copy);
    round->complete &= copy && window_copy(&image, directory, name) == WINDOW_COPIED &&
                       write_copy(round, copy, &image);
    round->windows_found++;
    buffer_release(&image);
    return true;
}

static void begin_round(struct round *round)
{
    path_format(round->journal, "%s", mirror.journal);
    path_format(round->local, "%s", mirror.local);
    round->fd = -1;
    round->complete = true;
    round->windows_found = 0;
    pthread_mutex_lock(&copying);
}

static void carry_out(struct round *round)
{
    bool is_listed = directory_visit(round->local, copy_window, round);
    round->complete &= flush_and_close(round->fd) && is_listed;
    pthread_mutex_unlock(&copying);
}

/* Returns how long the next round is off, or 0 once the helper is no longer needed. Each round logs
 * a clock point, which tells how long a hung job has hung. */
static uint64_t help_if_due(void)
{
    struct round round;
    struct guard locked;
    GUARD(NO_LOCK);
    guard_enter(&locked, LOCK_JOURNAL);
    uint64_t now = clock_monotonic_ns();
    bool is_needed = mirror.has_helper = mirror.local[0] && mirror.windows_in_use > 0;
    bool is_due = is_needed && now >= mirror.next_round_ns;
    int log = is_due ? journal_log_descriptor() : -1;
    if (is_due) {
        mirror.next_round_ns =
            now + mirror.interval_ns - (now - mirror.next_round_ns) % mirror.interval_ns;
        journal_log_clock_point();
        begin_round(&round);
    }
    uint64_t next_round_ns = mirror.next_round_ns;
    guard_leave(&locked);
    if (is_due) {
        fdatasync(log);
        carry_out(&round);
        utimensat(AT_FDCWD, round.journal, NULL, 0); /* a sign of life for other hosts */
        now = clock_monotonic_ns();
    }
    return is_needed ? MAX_OF(next_round_ns, now + 1) - now : 0;
}

static void *help(void *unused)
{
    for (uint64_t wait_ns; (wait_ns = help_if_due()) > 0;) {
        struct timespec wait = {(time_t)(wait_ns / NS_PER_SECOND), (long)(wait_ns % NS_PER_SECOND)};
        int in_use = mirror.windows_in_use;
        if (in_use > 0)
            syscall(SYS_futex, &mirror.windows_in_use, FUTEX_WAIT_PRIVATE, in_use, &wait);
    }
    return unused;
}

static void wake_helper(void)
{
    if (mirror.has_helper)
        syscall(SYS_futex, &mirror.windows_in_use, FUTEX_WAKE_PRIVATE, 1);
}

/* The helper inherits the guard's mask, so the host's signals never land on it. */
void mirror_count_window(int change)
{
    mirror.windows_in_use = MAX_OF(mirror.windows_in_use + change, 0);
    if (mirror.windows_in_use == 0)
        wake_helper();
    if (!mirror.local[0] || mirror.has_helper || change < 0)
        return;
    pthread_t helper;
    mirror.has_helper = pthread_create(&helper, NULL, help, NULL) == 0;
    if (mirror.has_helper) {
        pthread_setname_np(helper, "papitrace");
        pthread_detach(helper);
    } else {
        notice("no helper thread could be started, so a killed job's last events survive only in "
               "its node's temporary directory. Raise ulimit -u");
    }
}

bool mirror_copy_now(void)
{
    if (!mirror.local[0])
        return true;
    struct round round;
    begin_round(&round);
    carry_out(&round);
    if (round.windows_found < mirror.windows_in_use)
        notice_once("the newest events are missing, as %.600s was deleted during the run. Set "
                    "PAPITRACE_JOURNAL_DIR to storage that is not cleared",
                    mirror.local);
    return round.complete;
}

void mirror_stop(void)
{
    if (mirror.owner != getpid()) {
        copying = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        copies = (struct buffer){.paged = true};
        mirror.has_helper = false;
    } else if (mirror.local[0] && mirror_copy_now()) {
        directory_remove_tree(mirror.local);
    }
    buffer_release(&copies);
    copies_end = 0;
    mirror.local[0] = '\0';
    mirror.windows_in_use = 0;
    wake_helper();
}
