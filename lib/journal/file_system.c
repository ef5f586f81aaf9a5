#include "journal/file_system.h"

#include "base/compiler.h"

#include <linux/magic.h>
#include <stddef.h>
#include <sys/statfs.h>

/* These overwrite in place, so a block that is allocated once can always be written again. */
static const unsigned long suitable[] = {EXT4_SUPER_MAGIC, TMPFS_MAGIC, 0x58465342 /* XFS */,
                                         0x794c7630 /* overlay */};

struct file_system file_system_at(const char *path)
{
    struct file_system found = {.free_bytes = UNKNOWN_SPACE};
    struct statfs status;
    if (statfs(path, &status) != 0)
        return found;
    if (status.f_blocks > 0)
        found.free_bytes =
            status.f_bavail * (uint64_t)(status.f_frsize ? status.f_frsize : status.f_bsize);
    for (size_t i = 0; i < COUNT_OF(suitable); i++)
        found.suits_windows |= (unsigned long)status.f_type == suitable[i];
    return found;
}
