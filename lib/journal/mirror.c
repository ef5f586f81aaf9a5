#include "journal/mirror.h"

#include "base/process.h"
#include "base/text.h"
#include "host/guard.h"
#include "job/notice.h"
#include "journal/file_system.h"
#include "journal/log.h"
#include "journal/window_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    const char *journal;
    char local[PATH_MAX]; /* "" while the windows are in the journal itself */
    pid_t owner;
    int windows_in_use;
    bool has_helper;
} mirror;

/* Held during a round of copying, which happens outside the journal's lock. */
static pthread_mutex_t copying = PTHREAD_MUTEX_INITIALIZER;
static struct map copied_states;

static bool write_file(const char *directory, const char *name, const void *data, size_t size)
{
    char part[PATH_MAX];
    char whole[PATH_MAX];
    if (!path_format(part, "%s/.part", directory) || !path_format(whole, "%s/%s", directory, name))
        return false;
    int fd = open(part, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (fd < 0)
        return false;
    bool written = file_write_at(fd, data, size, 0);
    fdatasync(fd);
    return close(fd) == 0 && written && rename(part, whole) == 0;
}

static bool use_local(const char *parent)
{
    char absolute[PATH_MAX];
    char *local = mirror.local;
    bool made = path_make_absolute(absolute, parent) && directory_create_with_parents(absolute) &&
                path_format(local, "%s/" LOCAL_WINDOWS_PREFIX "%016llx", absolute,
                            (unsigned long long)process_unique_number()) &&
                mkdir(local, 0700) == 0;
    if (made && write_file(mirror.journal, WINDOW_POINTER_FILE, local, strlen(local)))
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
    if (wanted[0] && use_local(wanted))
        return;
    if (wanted[0])
        notice("PAPITRACE_JOURNAL_DIR is ignored: cannot write in %.600s (%s)", wanted,
               text_of_error(errno));
    const char *const candidates[] = {getenv("TMPDIR"), "/tmp", "/dev/shm"};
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
    bool complete;
    int windows_found;
};

/* A copy is worth little if the blocks before it are still only in this node's cache. */
static void flush_stream(const char *journal, uint32_t thread)
{
    char path[PATH_MAX];
    int fd = path_format(path, "%s/" STREAM_PREFIX "%u", journal, thread)
                 ? open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW)
                 : -1;
    if (fd >= 0) {
        fdatasync(fd);
        close(fd);
    }
}

static bool copy_window(const char *directory, const char *name, void *context)
{
    struct round *round = context;
    struct buffer image = {.paged = true};
    uint32_t number;
    if (!name_number(name, WINDOW_PREFIX, &number))
        return true;
    bool copied = window_copy(&image, directory, name) == WINDOW_COPIED;
    uint64_t state = hash_bytes(image.data, image.size) | 1;
    if (copied && map_get(&copied_states, number) != state) {
        flush_stream(round->journal, BUFFER_ITEMS(&image, struct window_header)->thread);
        copied = write_file(round->journal, name, image.data, image.size);
        if (copied)
            map_put(&copied_states, number, state);
    }
    round->complete &= copied;
    round->windows_found++;
    buffer_release(&image);
    return true;
}

static void begin_round(struct round *round)
{
    path_format(round->journal, "%s", mirror.journal);
    path_format(round->local, "%s", mirror.local);
    round->complete = true;
    round->windows_found = 0;
    pthread_mutex_lock(&copying);
}

static void *help(void *unused)
{
    for (bool needed = true; needed;) {
        sleep(MIRROR_INTERVAL_SECONDS);
        struct round round;
        struct guard locked;
        GUARD(NO_LOCK);
        guard_enter(&locked, LOCK_JOURNAL);
        needed = mirror.has_helper = mirror.local[0] && mirror.windows_in_use > 0;
        int log = needed ? journal_log_descriptor() : -1;
        if (needed) {
            journal_log_clock_point_if_due();
            begin_round(&round);
        }
        guard_leave(&locked);
        if (needed) {
            fdatasync(log);
            directory_visit(round.local, copy_window, &round);
            utimensat(AT_FDCWD, round.journal, NULL, 0); /* a sign of life for other hosts */
            pthread_mutex_unlock(&copying);
        }
    }
    return unused;
}

/* The helper inherits the guard's mask, so the host's signals never land on it. */
void mirror_count_window(int change)
{
    mirror.windows_in_use = MAX_OF(mirror.windows_in_use + change, 0);
    if (!mirror.local[0] || mirror.has_helper || change < 0)
        return;
    pthread_t helper;
    mirror.has_helper = pthread_create(&helper, NULL, help, NULL) == 0;
    if (mirror.has_helper) {
        pthread_setname_np(helper, "papitrace");
        pthread_detach(helper);
    } else {
        notice("no helper thread could be started, so a killed job's last events survive only in "
               "its node's temporary directory");
    }
}

bool mirror_copy_now(void)
{
    if (!mirror.local[0])
        return true;
    struct round round;
    begin_round(&round);
    bool complete = directory_visit(round.local, copy_window, &round) && round.complete;
    pthread_mutex_unlock(&copying);
    if (round.windows_found < mirror.windows_in_use)
        notice_once("the newest events are missing, as %.600s was deleted during the run. Set "
                    "PAPITRACE_JOURNAL_DIR to storage that is not cleared",
                    mirror.local);
    return complete;
}

void mirror_stop(void)
{
    if (mirror.owner != getpid()) {
        copying = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        copied_states = (struct map){0};
        mirror.has_helper = false;
    } else if (mirror.local[0] && mirror_copy_now()) {
        directory_remove_tree(mirror.local);
    }
    map_release(&copied_states);
    mirror.local[0] = '\0';
}
