#include "host/library_copy.h"

#include "base/files.h"
#include "host/descriptors.h"

#include <errno.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Turns DT_SONAME into DT_SYMBOLIC. Without a soname the copy satisfies nobody's dependency, and as
 * a symbolic library it prefers its own symbols to those of an original that the program has
 * loaded. */
static bool trade_soname_for_own_symbols(struct buffer *image)
{
    const ElfW(Ehdr) *header = (const void *)image->data;
    const ElfW(Phdr) *segments = (const void *)(image->data + header->e_phoff);
    for (size_t i = 0; i < header->e_phnum; i++) {
        ElfW(Dyn) *entry = (void *)(image->data + segments[i].p_offset);
        for (; segments[i].p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++) {
            if (entry->d_tag == DT_SONAME) {
                *entry = (ElfW(Dyn)){.d_tag = DT_SYMBOLIC};
                return true;
            }
        }
    }
    errno = ENOEXEC;
    return false;
}

/* The descriptor is kept for good, as the loader would take another copy under the same number for
 * this one. The original is one that the loader has accepted, so its headers need no checking. */
bool library_copy(const char *original, char copy[PATH_MAX])
{
    struct buffer image = {.paged = true};
    int fd = -1;
    int kept = -1;
    if (file_read_all(original, &image) && trade_soname_for_own_symbols(&image))
        fd = (int)syscall(SYS_memfd_create, "papitrace-library", 1 /* MFD_CLOEXEC */);
    if (fd >= 0 && file_write_at(fd, image.data, image.size, 0))
        kept = descriptor_keep(fd);
    int error = errno;
    if (fd >= 0 && kept < 0)
        close(fd);
    buffer_release(&image);
    errno = error;
    return kept >= 0 && path_format(copy, LIBRARY_COPY_PREFIX "%d", kept);
}
