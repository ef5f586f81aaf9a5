#include "common/installation.h"

#include "base/files.h"

#include <stdlib.h>
#include <string.h>

bool installation_library(char path[PATH_MAX])
{
    char own[PATH_MAX];
    if (!realpath("/proc/self/exe", own))
        own[0] = '\0';
    else
        *strrchr(own, '/') = '\0';

    const char *const beside[] = {"../lib/.libs", LIBDIR_FROM_BINDIR};
    char candidate[PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(beside); i++)
        if (path_format(candidate, "%s/%s/" LIBRARY_NAME, own, beside[i]) &&
            realpath(candidate, path))
            return true;
    return realpath(LIBDIR "/" LIBRARY_NAME, path) != NULL;
}
