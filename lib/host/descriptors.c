#include "host/descriptors.h"

#include "base/compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Higher numbers would make the kernel grow its table, which stalls a threaded process. */
    HIGHEST_START = 768,
    NUMBER_LIMIT = 1 << 17
};

static atomic_bool kept[NUMBER_LIMIT];
static atomic_int kept_count;

static int duplicate_from(int fd, int number)
{
    while (number < NUMBER_LIMIT) {
        if (descriptor_is_kept(number)) {
            number++;
            continue;
        }
        number = fcntl(fd, F_DUPFD_CLOEXEC, number);
        if (number < 0 || (number < NUMBER_LIMIT && !atomic_exchange(&kept[number], true)))
            return number;
        close(number);
    }
    return -1;
}

int descriptor_keep(int fd)
{
    struct rlimit limit = {.rlim_cur = 1024};
    getrlimit(RLIMIT_NOFILE, &limit);
    int budget = (int)(MIN_OF(limit.rlim_cur, (rlim_t)NUMBER_LIMIT) / 4);

    int moved = -1;
    if (atomic_fetch_add(&kept_count, 1) < budget)
        moved = duplicate_from(fd, MIN_OF(budget * 3, HIGHEST_START));
    if (moved < 0) {
        atomic_fetch_sub(&kept_count, 1);
        errno = EMFILE;
        return -1;
    }
    close(fd);
    return moved;
}

void descriptors_grow_table(void)
{
    int fd = open("/", O_PATH | O_CLOEXEC);
    int moved = fd < 0 ? -1 : descriptor_keep(fd);
    descriptor_forget(moved);
    if (fd >= 0)
        close(moved < 0 ? fd : moved);
}

bool descriptor_is_kept(int fd)
{
    return fd >= 0 && fd < NUMBER_LIMIT && atomic_load(&kept[fd]);
}

void descriptor_forget(int fd)
{
    if (descriptor_is_kept(fd) && atomic_exchange(&kept[fd], false))
        atomic_fetch_sub(&kept_count, 1);
}

static struct stat first_error_stream;
static atomic_bool host_closes_descriptors;

__attribute__((constructor(101))) static void note_error_stream(void)
{
    int saved_errno = errno;
    host_closes_descriptors = fstat(STDERR_FILENO, &first_error_stream) != 0;
    errno = saved_errno;
}

void descriptor_note_closed_by_host(void)
{
    host_closes_descriptors = true;
}

bool descriptor_2_is_for_errors(void)
{
    struct stat now;
    return !host_closes_descriptors ||
           (fstat(STDERR_FILENO, &now) == 0 && now.st_dev == first_error_stream.st_dev &&
            now.st_ino == first_error_stream.st_ino);
}
