/* Files and directories, without stdio or malloc. Functions that fail set errno. */
#ifndef PAPITRACE_BASE_FILES_H
#define PAPITRACE_BASE_FILES_H

#include "base/buffer.h"
#include "base/compiler.h"

#include <limits.h>
#include <sys/types.h>

bool path_format(char out[PATH_MAX], const char *format, ...) PRINTF_LIKE(2);

/* Prefixes an absolute `base` if need be, and drops trailing slashes. */
bool path_resolve(char out[PATH_MAX], const char *base, const char *path);

/* The same with the working directory. */
bool path_make_absolute(char out[PATH_MAX], const char *path);

/* True for anything of that name, even a dangling link. */
bool path_exists(const char *directory, const char *name);

bool path_rename(const char *from_directory, const char *to_directory, const char *name);

/* A failed write may have raised SIGPIPE or SIGXFSZ, which the host must not get. The first
 * function notes one on this thread, and the second tells whether there was any since it was last
 * called. */
void file_note_failed_write(void);
bool file_take_failed_write(void);

bool file_write_at(int fd, const void *data, size_t size, uint64_t offset);

/* The number of bytes read, which is short only on an error, or with errno 0 at the file's end. */
size_t file_read_at(int fd, void *data, size_t size, uint64_t offset);

/* Appends the whole file to `content`. */
bool file_read_all(const char *path, struct buffer *content);

/* The trimmed start of a small file, as in /proc and /sys; empty on failure. */
bool file_read_text(const char *path, char *out, size_t size);

bool directory_create_with_parents(const char *path);

/* True for a directory, not a link to one, that belongs to this user. */
bool directory_is_ours(const char *path);

/* Calls `visit` for each entry but . and .., until it returns false. */
typedef bool directory_visitor(const char *directory, const char *name, void *context);
bool directory_visit(const char *path, directory_visitor *visit, void *context);

/* Never follows a link. */
bool directory_remove_tree(const char *path);

/* Reads N from a name of the form PREFIX + N. */
bool name_number(const char *name, const char *prefix, uint32_t *number);

/* Returns a descriptor, or -1. A FIFO in the file's place does not make it hang. */
int file_open_to_read(const char *path);

#endif
