#include "job/rank_list.h"

#include "base/text.h"

#include <string.h>

static void append_run(char *out, size_t size, const struct rank_list *list)
{
    text_append(out, size, "%u", list->first);
    if (list->last > list->first)
        text_append(out, size, "-%u", list->last);
}

void rank_list_add(struct rank_list *list, uint32_t rank)
{
    if (list->count > 0 && rank != list->last + 1) {
        if (strlen(list->runs) + 32 < sizeof list->runs) {
            append_run(list->runs, sizeof list->runs, list);
            text_append(list->runs, sizeof list->runs, ", ");
        } else if (!strstr(list->runs, "...")) {
            text_append(list->runs, sizeof list->runs, "..., ");
        }
    }
    if (list->count++ == 0 || rank != list->last + 1)
        list->first = rank;
    list->last = rank;
}

const char *rank_list_text(const struct rank_list *list, char out[RANK_LIST_TEXT_MAX])
{
    text_format(out, RANK_LIST_TEXT_MAX, "%s %s", list->count == 1 ? "rank" : "ranks", list->runs);
    append_run(out, RANK_LIST_TEXT_MAX, list);
    return out;
}
