#include "host/mappings.h"

#include "base/compiler.h"
#include "base/files.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROGRAM_LINK "/proc/self/exe"
#define DELETED " (deleted)"

bool mappings_read(struct buffer *list)
{
    *list = (struct buffer){.paged = true};
    bool whole = file_read_all("/proc/self/maps", list);

    /* That list is the main thread's, and is empty once it has exited. */
    if (whole && list->size == 0)
        whole = file_read_all("/proc/thread-self/maps", list);
    whole = whole && buffer_extend(list, 1);
    list->size = whole ? list->size - 1 : 0;
    for (size_t i = 0; i < list->size; i++)
        if (list->data[i] == '\n')
            list->data[i] = '\0';
    return whole;
}

static char *after_word(char *text)
{
    text += strspn(text, " ");
    return text + strcspn(text, " ");
}

/* A line is: START-END PERMISSIONS OFFSET DEVICE INODE PATH */
bool mappings_find(const struct buffer *list, uintptr_t address, struct mapping *mapping)
{
    for (size_t at = 0; at < list->size; at += strlen((char *)list->data + at) + 1) {
        char *rest = NULL;
        mapping->start = strtoull((char *)list->data + at, &rest, 16);
        mapping->end = *rest == '-' ? strtoull(rest + 1, &rest, 16) : 0;
        if (address < mapping->start || address >= mapping->end)
            continue;
        mapping->writable = rest[2] == 'w';
        mapping->executable = rest[3] == 'x';
        mapping->file_offset = strtoull(after_word(rest), &rest, 16);
        mapping->inode = strtoull(after_word(rest), &rest, 10);
        mapping->path = rest + strspn(rest, " ");
        return true;
    }
    return false;
}

bool mapping_still_has(uintptr_t start, uintptr_t end, const char *path)
{
    char link[64];
    char name[PATH_MAX];
    text_format(link, sizeof link, "/proc/self/map_files/%" PRIxPTR "-%" PRIxPTR, start, end);
    ssize_t length = readlink(link, name, sizeof name);
    return length == (ssize_t)strlen(path) && memcmp(name, path, (size_t)length) == 0;
}

const char *mapping_file(const struct mapping *mapping, char name[PATH_MAX])
{
    ssize_t length = readlink(PROGRAM_LINK, name, PATH_MAX - 1);
    name[MAX_OF(length, 0)] = '\0';
    bool is_program = length > 0 && strcmp(name, mapping->path) == 0;
    path_format(name, "%s", mapping->path);
    char *mark = strstr(name, DELETED);
    if (mark && strcmp(mark, DELETED) == 0)
        *mark = '\0';
    return is_program ? PROGRAM_LINK : mapping->path;
}
