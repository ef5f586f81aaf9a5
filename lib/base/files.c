#include "base/files.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

bool path_format(char out[PATH_MAX], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length >= 0 && length < PATH_MAX)
        return true;
    out[0] = '\0'; /* a cut path could name someone else's file */
    errno = ENAMETOOLONG;
    return false;
}

bool path_resolve(char out[PATH_MAX], const char *base, const char *path)
{
    const char *here = path[0] == '/' ? "" : base;
    while (strncmp(path, "./", 2) == 0)
        path += 1 + strspn(path + 1, "/");
    if (!path_format(out, "%s%s%s", here, strlen(here) > 1 ? "/" : "", path))
        return false;
    for (size_t length = strlen(out); length > 1 && out[length - 1] == '/'; length--)
        out[length - 1] = '\0';
    return true;
}

bool path_make_absolute(char out[PATH_MAX], const char *path)
{
    char here[PATH_MAX] = "";
    return (path[0] == '/' || getcwd(here, sizeof here)) && path_resolve(out, here, path);
}

bool path_exists(const char *directory, const char *name)
{
    char path[PATH_MAX];
    struct stat status;
    return path_format(path, "%s/%s", directory, name) && lstat(path, &status) == 0;
}

bool path_rename(const char *from_directory, const char *to_directory, const char *name)
{
    char from[PATH_MAX];
    char to[PATH_MAX];
    return path_format(from, "%s/%s", from_directory, name) &&
           path_format(to, "%s/%s", to_directory, name) && rename(from, to) == 0;
}

static THREAD_LOCAL bool write_has_failed;

void file_note_failed_write(void)
{
    write_has_failed = true;
}

bool file_take_failed_write(void)
{
    bool has_failed = write_has_failed;
    write_has_failed = false;
    return has_failed;
}

bool file_write_at(int fd, const void *data, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(fd, (const char *)data + done, size - done, (off_t)(offset + done));
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0) {
            errno = written == 0 ? ENOSPC : errno;
            file_note_failed_write();
            return false;
        }
        done += (size_t)written;
    }
    return true;
}

size_t file_read_at(int fd, void *data, size_t size, uint64_t offset)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = pread(fd, (char *)data + done, size - done, (off_t)(offset + done));
        if (got < 0 && errno == EINTR)
            continue;
        if (got == 0)
            errno = 0;
        if (got <= 0)
            break;
        done += (size_t)got;
    }
    return done;
}

int file_open_to_read(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

bool file_read_all(const char *path, struct buffer *content)
{
    int fd = file_open_to_read(path);
    if (fd < 0)
        return false;
    /* Files in /proc do not know their size, so read until the end. */
    uint64_t offset = 0;
    for (size_t step = 4096;; step = MIN_OF(step * 2, (size_t)1 << 20)) {
        void *space = buffer_extend(content, step);
        if (!space)
            break;
        size_t got = file_read_at(fd, space, step, offset);
        content->size -= step - got;
        offset += got;
        if (got < step)
            break;
    }
    int error = content->failed ? ENOMEM : errno;
    close(fd);
    errno = error;
    return error == 0;
}

bool file_read_text(const char *path, char *out, size_t size)
{
    out[0] = '\0';
    int fd = file_open_to_read(path);
    if (fd < 0)
        return false;
    size_t length = file_read_at(fd, out, size - 1, 0);
    int error = length < size - 1 ? errno : 0;
    out[error ? 0 : length] = '\0';
    close(fd);
    errno = error;
    return text_trim(out)[0] != '\0';
}

static bool create_level(const char *path)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

/* Climbs only as far as it must, since every rank of a job comes here at once. */
bool directory_create_with_parents(const char *path)
{
    char partial[PATH_MAX];
    if (!path_format(partial, "%s", path))
        return false;
    while (!create_level(partial)) {
        char *slash = strrchr(partial, '/');
        if (errno != ENOENT || !slash || slash == partial)
            return false;
        *slash = '\0';
    }
    for (size_t length; path[length = strlen(partial)] != '\0';) {
        partial[length] = '/';
        if (!create_level(partial))
            return false;
    }
    return true;
}

bool directory_is_ours(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
}

bool directory_visit(const char *path, directory_visitor *visit, void *context)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return false;
    union {
        struct dirent64 aligned;
        char bytes[4096];
    } entries;
    bool going = true;
    long filled = 0;
    while (going && (filled = syscall(SYS_getdents64, fd, &entries, sizeof entries)) > 0) {
        for (long offset = 0; going && offset < filled;) {
            const char *name = entries.bytes + offset + offsetof(struct dirent64, d_name);
            unsigned short length;
            memcpy(&length, entries.bytes + offset + offsetof(struct dirent64, d_reclen),
                   sizeof length);
            if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
                going = visit(path, name, context);
            offset += length;
        }
    }
    close(fd);
    return filled >= 0;
}

static bool remove_entry(const char *directory, const char *name, void *context)
{
    (void)context;
    char path[PATH_MAX];
    if (path_format(path, "%s/%s", directory, name))
        directory_remove_tree(path);
    return true;
}

bool directory_remove_tree(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT;
    if (!S_ISDIR(status.st_mode))
        return unlink(path) == 0;
    directory_visit(path, remove_entry, NULL);
    return rmdir(path) == 0;
}

bool name_number(const char *name, const char *prefix, uint32_t *number)
{
    size_t prefix_length = strlen(prefix);
    if (strncmp(name, prefix, prefix_length) != 0)
        return false;
    name += prefix_length;
    size_t digits = strspn(name, "0123456789");
    if (digits == 0 || digits > 9 || name[digits] != '\0')
        return false;
    for (*number = 0; *name; name++)
        *number = *number * 10 + (uint32_t)(*name - '0');
    return true;
}
