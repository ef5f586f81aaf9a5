#include "journal/window_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_header(int fd, struct window_header *header)
{
    return file_read_at(fd, header, sizeof *header, 0) == sizeof *header;
}

static bool is_same_block(const struct window_header *a, const struct window_header *b)
{
    return a->thread == b->thread && a->spilled == b->spilled;
}

/* Committed bytes change only after `spilled` or the thread has, so a copy made between two equal
 * readings of those is sound. If the thread spilled meanwhile, its stream holds those records. */
static enum window_copy_result copy_from(struct buffer *image, int fd)
{
    struct window_header before;
    struct window_header after;
    if (!read_header(fd, &before))
        return errno ? WINDOW_READ_FAILED : WINDOW_INVALID;
    if (before.magic != WINDOW_MAGIC)
        return WINDOW_INVALID;
    uint64_t used = before.committed > before.spilled ? before.committed - before.spilled : 0;
    size_t size = WINDOW_DATA_OFFSET + (size_t)MIN_OF(used, (uint64_t)BLOCK_SIZE_MAX);
    if (!buffer_extend(image, size)) {
        errno = ENOMEM;
        return WINDOW_UNREADABLE;
    }
    image->size = MAX_OF(file_read_at(fd, image->data, size, 0), sizeof before);
    if ((image->size < size && errno) || !read_header(fd, &after))
        return WINDOW_READ_FAILED;
    if (!is_same_block(&before, &after)) {
        before.committed = before.spilled;
        image->size = WINDOW_DATA_OFFSET;
    }
    memcpy(image->data, &before, sizeof before);
    return WINDOW_COPIED;
}

enum window_copy_result window_copy(struct buffer *image, const char *directory, const char *name)
{
    char path[PATH_MAX];
    buffer_clear(image);
    int fd = path_format(path, "%s/%s", directory, name)
                 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                 : -1;
    if (fd < 0)
        return errno == ENOENT ? WINDOW_INVALID : WINDOW_UNREADABLE;
    enum window_copy_result result = copy_from(image, fd);
    close(fd);
    return result;
}

/* Once the real one is wiped, anyone could put a directory of that name in /tmp. */
bool window_local_directory(char local[PATH_MAX], const char *journal)
{
    char pointer[PATH_MAX];
    struct stat of_pointer;
    struct stat of_local;
    errno = 0;
    return path_format(pointer, "%s/" WINDOW_POINTER_FILE, journal) &&
           lstat(pointer, &of_pointer) == 0 && file_read_text(pointer, local, PATH_MAX) &&
           local[0] == '/' &&
           strncmp(strrchr(local, '/') + 1, LOCAL_WINDOWS_PREFIX, strlen(LOCAL_WINDOWS_PREFIX)) ==
               0 &&
           lstat(local, &of_local) == 0 && S_ISDIR(of_local.st_mode) &&
           of_local.st_uid == of_pointer.st_uid;
}
