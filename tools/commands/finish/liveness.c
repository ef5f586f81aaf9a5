#include "commands/finish/liveness.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/process.h"
#include "common/support.h"
#include "folder/folder.h"
#include "journal/format.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    SPARE_SECONDS = 3,
    WATCHED_JOURNALS_MAX = 16
};

static bool holds_lock(const struct found_journal *journal)
{
    char path[PATH_MAX];
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    int fd = path_format(path, "%s/" LOG_FILE, journal->directory) ? file_open_to_read(path) : -1;
    bool held = fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    if (fd >= 0)
        close(fd);
    return held;
}

bool journal_is_running(const struct found_journal *journal)
{
    return journal->is_starting || holds_lock(journal) ||
           (!journal->is_released && journal->identity &&
            process_identity(journal->pid) == journal->identity);
}

bool journal_may_be_running(const struct found_journal *journal, bool run_is_alive)
{
    return journal_is_running(journal) ||
           (run_is_alive && strcmp(journal->host, process_host()) != 0);
}

/* Locks do not reach across hosts on every file system. There, the helper thread's rounds tell. */
static uint64_t last_sign_of_life(const struct found_journal *journal)
{
    if (journal->is_released || strcmp(journal->host, process_host()) == 0 ||
        !path_exists(journal->directory, WINDOW_POINTER_FILE))
        return 0;

    /* Opening it makes a network file system ask its server. */
    struct stat status = {0};
    int fd = open(journal->directory, O_RDONLY | O_DIRECTORY);
    if (fd >= 0) {
        fstat(fd, &status);
        close(fd);
    }
    return (uint64_t)status.st_mtim.tv_sec * NS_PER_SECOND + (uint64_t)status.st_mtim.tv_nsec;
}

static time_t longest_silence(const struct found_journal *journal)
{
    return (time_t)(journal->sync_interval_ns * 3 / 2 / NS_PER_SECOND) + SPARE_SECONDS;
}

static bool was_alive_lately(const struct found_journal *journal, time_t allowance)
{
    return (time_t)(last_sign_of_life(journal) / NS_PER_SECOND) + longest_silence(journal) +
               allowance >
           time(NULL);
}

bool run_seems_alive(const struct run *run)
{
    const struct found_journal *journals = BUFFER_ITEMS(&run->journals, struct found_journal);
    for (size_t i = 0; i < BUFFER_COUNT(&run->journals, struct found_journal); i++)
        if (journal_is_running(&journals[i]) || was_alive_lately(&journals[i], 0))
            return true;
    return false;
}

bool run_has_changed(const struct run *run)
{
    const struct found_journal *journals = BUFFER_ITEMS(&run->journals, struct found_journal);
    for (size_t i = 0; i < BUFFER_COUNT(&run->journals, struct found_journal); i++)
        if (access(journals[i].directory, F_OK) != 0 && errno == ENOENT)
            return true;
    return false;
}

static bool add_growth(const char *directory, const char *name, void *total)
{
    char path[PATH_MAX];
    if (path_format(path, "%s/%s", directory, name)) {
        *(uint64_t *)total += file_size(path) + 1;
        directory_visit(path, add_growth, total);
    }
    return true;
}

/* A job that writes its archive has closed its journals, and shows life only by that growing. */
static uint64_t archive_so_far(const struct run *run)
{
    uint64_t total = 0;
    add_growth(run->folder, BUILDING_DIRECTORY, &total);
    return total;
}

/* The ranks' rounds are spread out in time, so among several one soon shows. */
static const struct found_journal *watch(const struct run *run,
                                         const struct found_journal **watched, size_t count)
{
    uint64_t signs[WATCHED_JOURNALS_MAX];
    uint64_t archive = archive_so_far(run);
    for (size_t i = 0; i < count; i++)
        signs[i] = last_sign_of_life(watched[i]);
    time_t seconds = longest_silence(watched[0]);
    for (time_t waited = 0; waited < seconds; waited++) {
        if (waited == SPARE_SECONDS * 2)
            fail("note: waiting up to %ld s for a sign of life from %s. --force does not wait",
                 (long)seconds, watched[0]->host);
        sleep(1);
        for (size_t i = 0; i < count; i++)
            if (last_sign_of_life(watched[i]) != signs[i])
                return watched[i];
    }
    return archive_so_far(run) != archive ? watched[0] : NULL;
}

const struct found_journal *run_live_journal(const struct run *run)
{
    const struct found_journal *journals = BUFFER_ITEMS(&run->journals, struct found_journal);
    const struct found_journal *watched[WATCHED_JOURNALS_MAX];
    bool is_building = path_exists(run->folder, BUILDING_DIRECTORY);
    size_t count = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&run->journals, struct found_journal); i++) {
        const struct found_journal *journal = &journals[i];
        if (journal_is_running(journal))
            return journal;
        if (count < WATCHED_JOURNALS_MAX && (was_alive_lately(journal, CLOCK_SKEW_SECONDS) ||
                                             (is_building && last_sign_of_life(journal) > 0)))
            watched[count++] = journal;
    }
    return count > 0 ? watch(run, watched, count) : NULL;
}
