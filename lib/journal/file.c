#include "journal/file.h"

#include "base/files.h"
#include "host/descriptors.h"
#include "host/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Unlike fstat, this makes a network file system neither flush the file nor ask its server. */
static bool identify(int fd, struct file_identity *identity)
{
    struct statx status;
    if (statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO, &status) != 0)
        return false;
    *identity = (struct file_identity){(uint64_t)status.stx_dev_major << 32 | status.stx_dev_minor,
                                       status.stx_ino};
    return true;
}

static bool is_same_file(const struct journal_file *file, int fd)
{
    struct file_identity found;
    return identify(fd, &found) && found.device == file->identity.device &&
           found.inode == file->identity.inode;
}

static int open_by_path(struct journal_file *file)
{
    /* The lock keeps the directory from moving between naming the file and opening it. */
    struct guard guard;
    guard_enter(&guard, LOCK_JOURNAL);
    char path[PATH_MAX];
    int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | (file->created ? 0 : O_CREAT | O_EXCL);
    int fd = path_format(path, "%s/%s", file->directory, file->name) ? open(path, flags, 0600) : -1;
    int error = errno;
    guard_leave(&guard);

    if (fd >= 0 && !file->created)
        file->created = identify(fd, &file->identity);
    if (fd >= 0 && !is_same_file(file, fd)) {
        close(fd);
        fd = -1;
        error = ESTALE;
    }
    errno = error;
    return fd;
}

/* If the descriptor cannot be kept, it serves only until give_back. */
static int borrow(struct journal_file *file)
{
    if (file->is_open && is_same_file(file, file->fd))
        return file->fd;
    journal_file_close(file);

    int fd = open_by_path(file);
    if (fd < 0)
        return fd;
    file->fd = descriptor_keep(fd);
    file->is_open = file->fd >= 0;
    if (file->is_open && file->shows_life)
        fcntl(file->fd, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET});
    return file->is_open ? file->fd : fd;
}

static void give_back(const struct journal_file *file, int fd)
{
    int error = errno;
    if (fd >= 0 && !file->is_open)
        close(fd);
    errno = error;
}

void journal_file_create(struct journal_file *file)
{
    give_back(file, open_by_path(file));
}

bool journal_file_write(struct journal_file *file, const void *data, size_t size, uint64_t offset)
{
    int fd = borrow(file);
    bool is_written = fd >= 0 && file_write_at(fd, data, size, offset);
    give_back(file, fd);
    return is_written;
}

bool journal_file_read(struct journal_file *file, void *data, size_t size, uint64_t offset)
{
    int fd = borrow(file);
    bool is_read = fd >= 0 && file_read_at(fd, data, size, offset) == size;
    errno = is_read || errno ? errno : ENODATA;
    give_back(file, fd);
    return is_read;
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
