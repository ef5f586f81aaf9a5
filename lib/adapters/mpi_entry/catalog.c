#include "adapters/mpi_entry/catalog.h"

#include "adapters/mpi_entry/stamp.h"
#include "base/files.h"
#include "base/text.h"
#include "job/launch.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define FACTS_SUFFIX ".facts"

/* Each line of the facts is KEY=VALUE. The first holds no fact, so every key follows a newline. */
static void take_fact(char *out, size_t size, const char *facts, const char *key)
{
    char start[32];
    text_format(start, sizeof start, "\n%s=", key);
    const char *line = strstr(facts, start);
    const char *value = line ? line + strlen(start) : "";
    text_format(out, size, "%.*s", (int)strcspn(value, "\n"), value);
}

static bool add_adapter(const char *directory, const char *name, void *list)
{
    char path[PATH_MAX];
    char facts[2 * PATH_MAX];
    char stamp[32];
    if (!text_ends_with(name, FACTS_SUFFIX) || !path_format(path, "%s%s", directory, name) ||
        !file_read_text(path, facts, sizeof facts))
        return true;
    struct installed_adapter *adapter = BUFFER_PUSH(list, struct installed_adapter);
    if (!adapter)
        return false;
    take_fact(adapter->name, sizeof adapter->name, facts, "MPI_NAME");
    take_fact(adapter->family, sizeof adapter->family, facts, "MPI_FAMILY");
    take_fact(adapter->mpi, sizeof adapter->mpi, facts, "MPI_LIBRARY");
    take_fact(stamp, sizeof stamp, facts, "STAMP");
    adapter->is_stale = strcmp(stamp, BUILD_STAMP) != 0;
    path_format(adapter->stem, "%.*s", (int)(strlen(path) - strlen(FACTS_SUFFIX)), path);
    return true;
}

static size_t folders_in_common(const char *a, const char *b)
{
    size_t count = 0;
    for (; *a && *a == *b; a++, b++)
        count += *a == '/';
    return count;
}

static int by_fit(const void *a, const void *b, void *wanted)
{
    const struct installed_adapter *first = a;
    const struct installed_adapter *second = b;
    size_t near[] = {folders_in_common(first->mpi, wanted), folders_in_common(second->mpi, wanted)};
    if (near[0] != near[1])
        return near[0] > near[1] ? -1 : 1;
    return strverscmp(second->name, first->name);
}

struct buffer catalog_read(const char *library, const char *wanted)
{
    struct buffer list = {0};
    char folder[PATH_MAX];
    char real[PATH_MAX] = "";
    const char *slash = strrchr(library, '/');
    if (slash && path_format(folder, "%.*s" ADAPTER_FOLDER, (int)(slash - library), library))
        directory_visit(folder, add_adapter, &list);
    if (!realpath(wanted, real))
        real[0] = '\0';
    if (list.size > 0)
        qsort_r(list.data, BUFFER_COUNT(&list, struct installed_adapter),
                sizeof(struct installed_adapter), by_fit, real);
    return list;
}

/* Open MPI speaks only PMIx, and MPICH's family usually PMI, whoever the launcher is. */
const char *catalog_family_of_launcher(void)
{
    if (getenv("OMPI_COMM_WORLD_RANK"))
        return FAMILY_OF_OPEN_MPI;
    if (getenv("PMI_RANK") || getenv("PALS_RANKID") || getenv("MV2_COMM_WORLD_RANK"))
        return FAMILY_OF_MPICH;
    return getenv("PMIX_RANK") ? FAMILY_OF_OPEN_MPI : NULL;
}

bool catalog_load_mpi(const char *library, const char *family, struct installed_adapter *chosen)
{
    char launcher[PATH_MAX];
    path_format(launcher, "/proc/%ld/exe", launch_launcher_pid());
    struct buffer list = catalog_read(library, launcher);
    bool is_loaded = false;
    for (size_t i = 0; !is_loaded && i < BUFFER_COUNT(&list, struct installed_adapter); i++) {
        *chosen = BUFFER_ITEMS(&list, struct installed_adapter)[i];
        is_loaded = (!family || strcmp(chosen->family, family) == 0) && !chosen->is_stale &&
                    chosen->mpi[0] && dlopen(chosen->mpi, RTLD_LAZY | RTLD_GLOBAL);
    }
    buffer_release(&list);
    return is_loaded;
}
