#include "commands/finish/places.h"

#include "common/support.h"
#include "status/wording.h"

enum {
    PLACES_SHOWN_MAX = 40
};

void places_print(const struct survey *survey)
{
    struct buffer groups = wording_groups(survey, true);
    size_t count = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&groups, struct place_group); i++) {
        const struct place_group *group = &BUFFER_ITEMS(&groups, struct place_group)[i];
        char line[1280] = "  ";
        if (group->first->has_ended || ++count > PLACES_SHOWN_MAX)
            continue;
        if (count == 1)
            puts("Last seen:");
        wording_name_group(group, true, line, sizeof line);
        print_safely(stdout, line);
        putchar('\n');
    }
    if (count > PLACES_SHOWN_MAX)
        printf("  and %zu more places\n", count - PLACES_SHOWN_MAX);
    fflush(stdout);
    buffer_release(&groups);
}
