#include "commands/finish/places.h"

#include "common/support.h"
#include "job/rank_list.h"

enum {
    PLACES_SHOWN_MAX = 40
};

struct place {
    uint64_t text;
    bool of_other_threads;
    struct rank_list ranks;
};

static void gather(const struct definitions *definitions, struct buffer *places)
{
    struct map positions = {0};
    for (uint32_t id = 0; id < definitions_count(definitions, DEF_LOCATION); id++) {
        const struct location_row *location = definitions_row(definitions, DEF_LOCATION, id);
        bool other = location->thread > 0;
        if (location->last_place == NO_ID ||
            (other && !definitions_string(definitions, location->last_place)[0]))
            continue;
        struct place *place =
            FIND_OR_ADD(places, &positions, location->last_place * 2 + other, struct place);
        struct rank_list *ranks = &place->ranks;
        place->text = location->last_place;
        place->of_other_threads = other;
        if (ranks->count == 0 || ranks->last != location->rank)
            rank_list_add(ranks, (uint32_t)location->rank);
    }
    map_release(&positions);
}

void places_print(const struct definitions *definitions)
{
    struct buffer places = {0};
    gather(definitions, &places);
    size_t count = BUFFER_COUNT(&places, struct place);
    size_t shown = 0;
    if (count > 0)
        puts("Last seen:");
    for (int others = 0; others <= 1; others++) {
        for (size_t i = 0; i < count && shown < PLACES_SHOWN_MAX; i++) {
            const struct place *place = &BUFFER_ITEMS(&places, struct place)[i];
            const char *text = definitions_string(definitions, place->text);
            char ranks[RANK_LIST_TEXT_MAX];
            if (place->of_other_threads != others)
                continue;
            printf("  %s%s: ", others ? "other threads of " : "",
                   rank_list_text(&place->ranks, ranks));
            print_safely(stdout, text[0] ? text : "outside any region");
            putchar('\n');
            shown++;
        }
    }
    if (shown < count)
        printf("  and %zu more places\n", count - shown);
    fflush(stdout);
    buffer_release(&places);
}
