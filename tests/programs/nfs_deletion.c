/* Deletes as NFS does: a file that this process has open stays, under a hidden name. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int is_open(const struct stat *file)
{
    struct stat other;
    for (int fd = 0; fd < 4096; fd++)
        if (fstat(fd, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino)
            return 1;
    return 0;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int unlink(const char *path)
{
    struct stat file;
    char hidden[PATH_MAX];
    const char *name = strrchr(path, '/');
    if (!name || lstat(path, &file) != 0 || !S_ISREG(file.st_mode) || !is_open(&file))
        return unlinkat(AT_FDCWD, path, 0);
    snprintf(hidden, sizeof hidden, "%.*s/.nfs%016lx", (int)(name - path), path, file.st_ino);
    return rename(path, hidden);
}
