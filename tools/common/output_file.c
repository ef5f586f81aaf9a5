#include "common/output_file.h"

#include "base/files.h"
#include "base/text.h"
#include "common/support.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char output_path[PATH_MAX], partial_path[PATH_MAX];

static void remove_partial_output(void)
{
    if (partial_path[0])
        unlink(partial_path);
}

FILE *output_begin(const char *path)
{
    static bool registered;
    if (strcmp(path, "-") == 0)
        return stdout;
    registered = registered || atexit(remove_partial_output) == 0;

    if (text_ends_with(path, ".otf2") || text_ends_with(path, ".def") ||
        text_ends_with(path, ".evt"))
        exit(fail("%s is the name of a trace's own file. Choose another with -o", path));

    /* A device, a pipe or a link is not replaced, but written to. */
    struct stat status;
    bool direct = lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
    FILE *out = NULL;
    if (path_format(output_path, "%s", path) &&
        (direct || path_format(partial_path, "%s.part%ld", path, (long)getpid())))
        out = direct ? fopen(path, "w") : fopen(partial_path, "wx");
    if (!out)
        exit(
            fail("cannot write %s (%s). Choose another place with -o", path, text_of_error(errno)));
    return out;
}

void output_commit(FILE *out)
{
    if (out != stdout && (ferror(out) || fclose(out) != 0 ||
                          (partial_path[0] && rename(partial_path, output_path) != 0)))
        exit(fail("cannot write %s (%s)", output_path, text_of_error(errno)));
    partial_path[0] = '\0';
}
