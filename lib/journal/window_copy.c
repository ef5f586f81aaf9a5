#include "journal/window_copy.h"

#include "base/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_header(int fd, struct window_header *header, uint64_t position)
{
    return file_read_at(fd, header, FIRST_WINDOW_DATA_OFFSET, position) == FIRST_WINDOW_DATA_OFFSET;
}

static size_t image_size(const struct window_header *header)
{
    uint64_t used = header->committed > header->spilled ? header->committed - header->spilled : 0;
    return window_data_offset(header) + (size_t)MIN_OF(used, (uint64_t)BLOCK_SIZE_MAX);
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
    if (!read_header(fd, &before, 0))
        return errno ? WINDOW_READ_FAILED : WINDOW_INVALID;
    if (before.magic != WINDOW_MAGIC)
        return WINDOW_INVALID;
    size_t size = image_size(&before);
    if (!buffer_extend(image, MAX_OF(size, sizeof before))) {
        errno = ENOMEM;
        return WINDOW_UNREADABLE;
    }
    image->size = MAX_OF(file_read_at(fd, image->data, size, 0), window_data_offset(&before));
    if ((image->size < size && errno) || !read_header(fd, &after, 0))
        return WINDOW_READ_FAILED;
    if (!is_same_block(&before, &after)) {
        before.committed = before.spilled;
        image->size = window_data_offset(&before);
    }
    if (before.committed != after.committed)
        before.awaited_count = 0;
    memcpy(image->data, &before, FIRST_WINDOW_DATA_OFFSET);
    return WINDOW_COPIED;
}

enum window_copy_result window_copy(struct buffer *image, const char *directory, const char *name)
{
    char path[PATH_MAX];
    buffer_clear(image);
    int fd = path_format(path, "%s/%s", directory, name) ? file_open_to_read(path) : -1;
    if (fd < 0)
        return errno == ENOENT ? WINDOW_INVALID : WINDOW_UNREADABLE;
    enum window_copy_result result = copy_from(image, fd);
    close(fd);
    return result;
}

void window_seal_copy(struct buffer *image, uint64_t sequence)
{
    struct window_header *header = BUFFER_ITEMS(image, struct window_header);
    header->copy_sequence = sequence;
    header->copy_checksum = 0;
    header->copy_checksum = hash_bytes(image->data, image->size);
}

/* Leaves errno 0 unless reading has failed. */
static bool read_copy(int fd, uint64_t position, struct buffer *image)
{
    struct window_header header;
    buffer_clear(image);
    errno = 0;
    if (!read_header(fd, &header, position) || header.magic != WINDOW_MAGIC ||
        header.data_offset != WINDOW_DATA_OFFSET || !buffer_extend(image, image_size(&header)) ||
        file_read_at(fd, image->data, image->size, position) != image->size)
        return false;
    window_seal_copy(image, header.copy_sequence);
    return BUFFER_ITEMS(image, struct window_header)->copy_checksum == header.copy_checksum;
}

/* A window's two slots lie side by side, and each begins at a multiple of the smallest size. */
static int visit_copies_in(int fd, uint64_t file_size,
                           void (*visit)(const struct buffer *image, void *context), void *context)
{
    int error = 0;
    struct buffer newest = {0};
    struct buffer next = {0};
    for (uint64_t position = 0; position < file_size; position += SMALLEST_WINDOW_SIZE) {
        if (!read_copy(fd, position, &next)) {
            error = errno ? errno : error;
            continue;
        }
        const struct window_header *kept = BUFFER_ITEMS(&newest, struct window_header);
        const struct window_header *found = BUFFER_ITEMS(&next, struct window_header);
        if (kept && kept->number != found->number)
            visit(&newest, context);
        else if (kept && kept->copy_sequence > found->copy_sequence)
            continue;
        struct buffer older = newest;
        newest = next;
        next = older;
    }
    if (newest.data)
        visit(&newest, context);
    buffer_release(&newest);
    buffer_release(&next);
    return error;
}

int window_visit_copies(const char *journal,
                        void (*visit)(const struct buffer *image, void *context), void *context)
{
    char path[PATH_MAX];
    struct stat status;
    int fd = path_format(path, "%s/" WINDOW_COPIES_FILE, journal) ? file_open_to_read(path) : -1;
    if (fd < 0)
        return errno == ENOENT ? 0 : errno;
    int error = fstat(fd, &status) == 0
                    ? visit_copies_in(fd, (uint64_t)status.st_size, visit, context)
                    : errno;
    close(fd);
    return error;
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
