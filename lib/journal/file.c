#include "journal/file.h"

#include "base/files.h"
#include "host/descriptors.h"
#include "host/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const struct journal_file *file, int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_dev == file->device && status.st_ino == file->inode;
}

static int open_by_path(struct journal_file *file)
{
    /* The lock keeps the directory from moving between naming the file and opening it. */
    struct guard guard;
    guard_enter(&guard, LOCK_JOURNAL);
    char path[PATH_MAX];
    int flags = O_WRONLY | O_CLOEXEC | O_NOFOLLOW | (file->created ? 0 : O_CREAT | O_EXCL);
    int fd = path_format(path, "%s/%s", file->directory, file->name) ? open(path, flags, 0600) : -1;
    int error = errno;
    guard_leave(&guard);

    struct stat status;
    if (fd >= 0 && !file->created && fstat(fd, &status) == 0) {
        file->created = true;
        file->device = status.st_dev;
        file->inode = status.st_ino;
    }
    if (fd >= 0 && !is_same_file(file, fd)) {
        close(fd);
        fd = -1;
        error = ESTALE;
    }
    errno = error;
    return fd;
}

bool journal_file_write(struct journal_file *file, const void *data, size_t size, uint64_t offset)
{
    if (file->is_open && is_same_file(file, file->fd))
        return file_write_at(file->fd, data, size, offset);
    journal_file_close(file);

    int fd = open_by_path(file);
    if (fd < 0)
        return false;
    file->fd = descriptor_keep(fd);
    file->is_open = file->fd >= 0;
    if (file->is_open && file->shows_life)
        fcntl(file->fd, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET});
    if (file->is_open)
        return file_write_at(file->fd, data, size, offset);

    bool written = file_write_at(fd, data, size, offset);
    int error = errno;
    close(fd);
    errno = error;
    return written;
}

void journal_file_close(struct journal_file *file)
{
    if (!file->is_open)
        return;
    if (is_same_file(file, file->fd))
        close(file->fd);
    else
        descriptor_note_closed_by_host();
    descriptor_forget(file->fd);
    file->is_open = false;
}
