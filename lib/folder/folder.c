#include "folder/folder.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "folder/marks.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* An archive NAME has these parts, in the order in which they are published. */
static const char *const part_suffixes[] = {"", ".def", ".marker", PROFILE_SUFFIX, ".otf2"};

struct part {
    char name[NAME_MAX + 1];
};

static struct part part_of(const char *archive_name, size_t index)
{
    struct part part;
    text_format(part.name, sizeof part.name, "%s%s", archive_name, part_suffixes[index]);
    return part;
}

/* Names sort by age. */
bool folder_name_staging(char staging[PATH_MAX], const char *folder)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return path_format(staging, "%s/" STAGING_PREFIX "%011lld%06ld-%016llx", folder,
                       (long long)now.tv_sec, now.tv_nsec / 1000,
                       (unsigned long long)process_unique_number());
}

bool folder_name_journal(char journal[PATH_MAX], const char *folder, uint32_t rank)
{
    return path_format(journal, "%s/" JOURNALS_DIRECTORY "/%u", folder, rank);
}

bool folder_is_staging(const char *name)
{
    size_t prefix = strlen(STAGING_PREFIX);
    return strncmp(name, STAGING_PREFIX, prefix) == 0 && strspn(name + prefix, "0123456789") == 17;
}

bool folder_is_discarded(const char *name)
{
    size_t prefix = strlen(DISCARDED_PREFIX);
    return text_starts_with_nocase(name, DISCARDED_PREFIX) && strlen(name) == prefix + 16 &&
           strspn(name + prefix, "0123456789abcdef") == 16;
}

void folder_mark_unasked(const char *staging, bool is_unasked)
{
    char path[PATH_MAX];
    if (path_format(path, "%s/" UNASKED_FILE, staging))
        is_unasked ? mknod(path, S_IFREG | 0600, 0) : unlink(path);
}

bool folder_is_claimed_since(const char *folder, const char *archive_name, uint64_t date_ns)
{
    char anchor[PATH_MAX];
    struct stat status;
    return path_exists(folder, JOURNALS_DIRECTORY) ||
           (path_format(anchor, "%s/%s.otf2", folder, archive_name) && stat(anchor, &status) == 0 &&
            (uint64_t)status.st_mtim.tv_sec * NS_PER_SECOND + (uint64_t)status.st_mtim.tv_nsec >
                date_ns);
}

struct staging_search {
    const char *own_name;
    bool found;
};

static bool look_for_older_staging(const char *directory, const char *name, void *context)
{
    struct staging_search *search = context;
    char staging[PATH_MAX];
    search->found =
        folder_is_staging(name) && (!search->own_name || strcmp(name, search->own_name) < 0) &&
        !(path_format(staging, "%s/%s", directory, name) && path_exists(staging, UNASKED_FILE));
    return !search->found;
}

static bool holds_older_staging(const char *folder, const char *own_staging)
{
    struct staging_search search = {own_staging ? strrchr(own_staging, '/') + 1 : NULL, false};
    directory_visit(folder, look_for_older_staging, &search);
    return search.found;
}

static bool holds_archive_part(const char *folder, const char *archive_name)
{
    for (size_t i = 0; i < COUNT_OF(part_suffixes); i++)
        if (path_exists(folder, part_of(archive_name, i).name))
            return true;
    return false;
}

static bool holds_our_trace(const char *folder, const char *archive_name)
{
    static const char mark[] = PROPERTY_VERSION;
    char anchor[PATH_MAX];
    struct stat status;
    struct buffer content = {.paged = true};
    bool ours =
        path_format(anchor, "%s/%s.otf2", folder, archive_name) && lstat(anchor, &status) == 0 &&
        S_ISREG(status.st_mode) && status.st_uid == geteuid() && status.st_size < (1 << 20) &&
        file_read_all(anchor, &content) && memmem(content.data, content.size, mark, sizeof mark);
    buffer_release(&content);
    return ours;
}

static bool move_archive(const char *from, const char *to, const char *archive_name)
{
    for (size_t i = 0; i < COUNT_OF(part_suffixes); i++)
        if (!path_rename(from, to, part_of(archive_name, i).name) && errno != ENOENT)
            return false;
    return true;
}

struct family_move {
    const char *archive_name;
    struct statx_timestamp parent_ended;
    char to[PATH_MAX];
};

/* The new run may have children by now, so only those that began before the old one ended move. */
static bool move_child(const char *directory, const char *name, void *context)
{
    const struct family_move *move = context;
    char child[PATH_MAX];
    struct statx status;
    if (!path_format(child, "%s/%s", directory, name) ||
        !holds_our_trace(child, move->archive_name) ||
        statx(AT_FDCWD, child, AT_SYMLINK_NOFOLLOW, STATX_BTIME | STATX_MTIME, &status) != 0)
        return true;
    struct statx_timestamp began =
        status.stx_mask & STATX_BTIME ? status.stx_btime : status.stx_mtime;
    if ((began.tv_sec == move->parent_ended.tv_sec ? began.tv_nsec <= move->parent_ended.tv_nsec
                                                   : began.tv_sec < move->parent_ended.tv_sec) &&
        directory_create_with_parents(move->to))
        path_rename(directory, move->to, name);
    return true;
}

static void move_children(const char *from, const char *to, const char *archive_name)
{
    char anchor[PATH_MAX];
    char children[PATH_MAX];
    struct statx status;
    struct family_move move = {.archive_name = archive_name};
    if (!path_format(children, "%s/" CHILDREN_DIRECTORY, from) || !directory_is_ours(children) ||
        !path_format(move.to, "%s/" CHILDREN_DIRECTORY, to) ||
        !path_format(anchor, "%s/%s.otf2", from, archive_name) ||
        statx(AT_FDCWD, anchor, 0, STATX_MTIME, &status) != 0)
        return;
    move.parent_ended = status.stx_mtime;
    directory_visit(children, move_child, &move);
}

/* Its children, and a page that papitrace view has made, would pass for the next trace's. */
static bool move_with_belongings(const char *from, const char *to, const char *archive_name)
{
    move_children(from, to, archive_name);
    char page[PATH_MAX];
    char start[256] = "";
    struct stat status;
    if (path_format(page, "%s/%s.html", from, archive_name) && lstat(page, &status) == 0 &&
        S_ISREG(status.st_mode))
        file_read_text(page, start, sizeof start);
    if (strstr(start, "content=\"papitrace\""))
        path_rename(from, to, page + strlen(from) + 1);
    return move_archive(from, to, archive_name);
}

/* A move that was cut short left a folder without an anchor, and `resumes` there. */
static bool move_earlier_trace(const char *folder, const char *archive_name, bool resumes)
{
    struct part anchor = part_of(archive_name, COUNT_OF(part_suffixes) - 1);
    char earlier[PATH_MAX];
    for (unsigned number = 1; path_format(earlier, "%s/earlier-%u", folder, number); number++) {
        if (mkdir(earlier, 0777) == 0)
            return move_with_belongings(folder, earlier, archive_name);
        if (errno != EEXIST)
            break;
        if (resumes && directory_is_ours(earlier) && !path_exists(earlier, anchor.name))
            return move_with_belongings(folder, earlier, archive_name);
    }
    return false;
}

static bool name_candidate(char candidate[PATH_MAX], const struct folder_wish *wish,
                           unsigned number)
{
    if (number == 0)
        return path_format(candidate, "%s", wish->folder);
    return wish->must_be_new ? path_format(candidate, "%s-%u", wish->folder, number + 1)
                             : path_format(candidate, "%s/run-%u", wish->folder, number);
}

/* Fails with EEXIST if the candidate is taken. A folder of our own naming must not exist yet: it
 * could be someone else's, or a link. */
static bool try_claim(const struct folder_wish *wish, const char *candidate, bool is_wished)
{
    char journals[PATH_MAX];
    if (!path_format(journals, "%s/" JOURNALS_DIRECTORY, candidate) ||
        !(is_wished ? directory_create_with_parents(candidate) : mkdir(candidate, 0777) == 0))
        return false;
    if (wish->heed_stagings && holds_older_staging(candidate, wish->own_staging)) {
        errno = EEXIST;
        return false;
    }
    if (mkdir(journals, 0700) != 0)
        return false;
    if (!holds_archive_part(candidate, wish->archive_name) ||
        (!wish->must_be_new && !wish->spares_earlier &&
         holds_our_trace(candidate, wish->archive_name) &&
         move_earlier_trace(candidate, wish->archive_name, false)))
        return true;
    rmdir(journals);
    errno = EEXIST;
    return false;
}

bool folder_claim(const struct folder_wish *wish, char claimed[PATH_MAX])
{
    for (unsigned number = 0; name_candidate(claimed, wish, number); number++) {
        if (try_claim(wish, claimed, number == 0))
            return true;
        if (errno != EEXIST)
            break;
    }
    return false;
}

int folder_lock_journals(const char *folder)
{
    char path[PATH_MAX];
    int fd = path_format(path, "%s/" JOURNALS_DIRECTORY "/" FINISH_LOCK_NAME, folder)
                 ? open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600)
                 : -1;
    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return fd;
    close(fd);
    errno = EWOULDBLOCK;
    return -1;
}

bool folder_reclaim(const char *folder, const char *archive_name)
{
    if (!holds_archive_part(folder, archive_name))
        return true;
    char building[PATH_MAX];
    bool was_publishing = path_format(building, "%s/" BUILDING_DIRECTORY, folder) &&
                          path_exists(building, ".") && !path_exists(building, archive_name);
    if (!was_publishing)
        return move_earlier_trace(folder, archive_name, true);
    bool removed = true;
    for (size_t i = COUNT_OF(part_suffixes); i-- > 0;) {
        char path[PATH_MAX];
        removed &= path_format(path, "%s/%s", folder, part_of(archive_name, i).name) &&
                   directory_remove_tree(path);
    }
    return removed;
}

bool folder_publish(const char *built_in, const char *folder, const char *archive_name)
{
    if (!holds_archive_part(folder, archive_name))
        return move_archive(built_in, folder, archive_name);
    errno = EEXIST;
    return false;
}
