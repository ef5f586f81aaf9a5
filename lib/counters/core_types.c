#include "counters/core_types.h"

#include "base/files.h"
#include "base/text.h"

#include <string.h>

#define DEVICES "/sys/bus/event_source/devices"

struct survey {
    size_t count;
    char list[256];
};

/* Only the PMUs of a CPU with unlike cores list their CPUs under this name. */
static bool describe(const char *pmu, char *out, size_t size)
{
    char path[PATH_MAX];
    char cpus[64];
    return path_format(path, DEVICES "/%s/cpus", pmu) && file_read_text(path, cpus, sizeof cpus) &&
           text_append(out, size, "%s%s (CPUs %s)", out[0] ? " and " : "", pmu, cpus);
}

static bool visit(const char *directory, const char *name, void *context)
{
    (void)directory;
    struct survey *survey = context;
    survey->count += describe(name, survey->list, sizeof survey->list);
    return true;
}

bool core_types_missed_by(const char *event, char *missed, size_t size)
{
    struct survey survey = {0};
    directory_visit(DEVICES, visit, &survey);
    if (survey.count < 2)
        return false;

    /* Intel's events go to the big cores, unless they name one of libpfm4's small ones. */
    bool for_small_cores = text_contains(event, "_grt::") || text_contains(event, "_cmt::") ||
                           text_contains(event, "_skt::");
    missed[0] = '\0';
    if (!describe(for_small_cores ? "cpu_core" : "cpu_atom", missed, size))
        text_format(missed, size, "all but one of %s", survey.list);
    return true;
}
