#include "analysis/scratch.h"

#include "base/files.h"
#include "base/text.h"
#include "common/progress.h"
#include "common/support.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static _Noreturn void give_up(void)
{
    const char *reason = text_of_error(errno);
    progress_end();
    exit(fail("cannot use a temporary file (%s). Set TMPDIR to a folder with more room", reason));
}

void scratch_append(struct scratch *scratch, const void *data, size_t size)
{
    if (size > 0 && scratch->size == 0) {
        char path[PATH_MAX];
        const char *directory = getenv("TMPDIR");
        path_format(path, "%s/papitrace-XXXXXX", directory && *directory ? directory : "/tmp");
        scratch->fd = mkstemp(path);
        if (scratch->fd < 0)
            give_up();
        unlink(path);
    }
    if (size > 0 && !file_write_at(scratch->fd, data, size, scratch->size))
        give_up();
    scratch->size += size;
}

void scratch_read(const struct scratch *scratch, void *data, size_t size, uint64_t offset)
{
    if (size > 0 && file_read_at(scratch->fd, data, size, offset) != size)
        give_up();
}

void scratch_close(struct scratch *scratch)
{
    if (scratch->size > 0)
        close(scratch->fd);
    scratch->size = 0;
}
