#include "record/filter.h"

#include "base/settings.h"
#include "base/text.h"
#include "record/filter_file.h"

#include <fnmatch.h>
#include <string.h>

static struct filter_file rules;

void filter_load(void)
{
    filter_file_load(&rules, setting_number(SETTING_ENABLE) ? setting_text(SETTING_FILTER) : "");
}

/* A C++ function also goes by its name without the parameters, whose commas would split a list. */
static bool matches_any(const char *globs, const struct region *region)
{
    static const char with_parameters[] = "(*)*";
    char glob[1024 + sizeof with_parameters];
    while (text_next_item(&globs, glob, sizeof glob - strlen(with_parameters)))
        if (strcmp(glob, region->name) == 0 || fnmatch(glob, region->name, 0) == 0 ||
            (region->symbol && text_append(glob, sizeof glob, with_parameters) &&
             fnmatch(glob, region->name, 0) == 0))
            return true;
    return false;
}

/* As in Score-P, a filter file leaves MPI and OpenMP alone, so that "EXCLUDE *" keeps them. */
bool filter_admits(const struct region *region)
{
    const char *included = setting_text(SETTING_INCLUDE);
    bool is_own_code = region->paradigm == PARADIGM_USER || region->paradigm == PARADIGM_FUNCTION;
    return (!included[strspn(included, ",; ")] || matches_any(included, region)) &&
           !matches_any(setting_text(SETTING_EXCLUDE), region) &&
           !(is_own_code &&
             filter_file_excludes(&rules, region->name, region->symbol, region->file));
}
