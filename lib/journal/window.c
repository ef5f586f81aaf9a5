#include "journal/window.h"

#include "base/checks.h"
#include "base/files.h"
#include "journal/mirror.h"
#include "journal/room.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct buffer unused_windows = {.paged = true}; /* still mapped */
static uint32_t window_count;
static uint32_t generation; /* tells this journal's windows from those of one that is closed */

/* A store to a mapped page without a block behind it would raise SIGBUS on a full disk. */
static bool allocate_blocks(int fd, size_t size)
{
    errno = posix_fallocate(fd, 0, (off_t)size);
    if (errno != 0)
        file_note_failed_write();
    return errno == 0;
}

static bool map_new_file(struct window *window)
{
    char path[PATH_MAX];
    if (!path_format(path, "%s/" WINDOW_PREFIX "%u", mirror_window_directory(), window->number))
        return false;
    int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_CREAT | O_EXCL, 0600);
    if (fd < 0)
        return false;
    void *mapping = MAP_FAILED;
    if (allocate_blocks(fd, window->size))
        mapping = mmap(NULL, window->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    int error = errno;
    close(fd);
    if (mapping == MAP_FAILED)
        unlink(path);
    window->header = mapping == MAP_FAILED ? NULL : mapping;
    errno = error;
    return window->header != NULL;
}

static bool create(struct window *window)
{
    *window = (struct window){.size = room_take_window(), .number = window_count++};
    if (!map_new_file(window)) {
        room_fail("map", errno);
        return false;
    }

    /* Touching every page now keeps the first-touch faults out of the program's regions. */
    memset(window->header, 0, window->size);
    return true;
}

bool window_acquire(struct window *window, uint32_t thread)
{
    if (room_has_failed())
        return false;
    if (unused_windows.size > 0) {
        unused_windows.size -= sizeof *window;
        memcpy(window, unused_windows.data + unused_windows.size, sizeof *window);
    } else if (!create(window)) {
        return false;
    }
    struct window_header *header = window->header;
    atomic_store(&header->committed, 0);
    atomic_store(&header->spilled, 0);
    header->awaited_count = 0;
    header->data_offset = WINDOW_DATA_OFFSET;
    header->number = window->number;
    header->size = (uint32_t)window->size;
    atomic_store(&header->thread, thread);
    header->version = JOURNAL_VERSION;
    TEST_POINT("window claimed");
    atomic_thread_fence(memory_order_release);
    header->magic = WINDOW_MAGIC;
    window->generation = generation;
    window->is_idle = true;
    window_set_idle(window, false);
    return true;
}

void window_set_idle(struct window *window, bool is_idle)
{
    if (window->generation == generation && window->is_idle != is_idle)
        mirror_count_window(is_idle ? -1 : +1);
    window->is_idle = is_idle;
}

void window_release(struct window *window, bool reusable)
{
    window_set_idle(window, true);
    struct window *kept = NULL;
    if (reusable && window->generation == generation) {
        atomic_store(&window->header->thread, NO_THREAD);
        kept = BUFFER_PUSH(&unused_windows, struct window);
    }
    if (kept)
        *kept = *window;
    else
        munmap(window->header, window->size);
    window->header = NULL;
}

bool window_is_current(const struct window *window)
{
    return window->generation == generation;
}

void windows_forget(void)
{
    const struct window *unused = BUFFER_ITEMS(&unused_windows, struct window);
    for (size_t i = 0; i < BUFFER_COUNT(&unused_windows, struct window); i++)
        munmap(unused[i].header, unused[i].size);
    buffer_clear(&unused_windows);
    window_count = 0;
    generation++;
}
