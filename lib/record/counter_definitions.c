#include "record/counter_definitions.h"

#include "base/map.h"
#include "counters/selection.h"
#include "journal/log.h"

/* Ids start at 1, since set 0 is the empty one. */
struct known {
    struct map ids;
    uint32_t count;
};
static struct known known_counters, known_sets;
static size_t formulas_logged;

void counter_definitions_forget(void)
{
    map_release(&known_counters.ids);
    map_release(&known_sets.ids);
    known_counters.count = known_sets.count = 0;
    formulas_logged = 0;
}

static uint32_t id_of(struct known *known, uint64_t key, bool *is_new)
{
    uint32_t id = (uint32_t)map_get(&known->ids, key);
    *is_new = id == 0;
    if (*is_new) {
        id = ++known->count;
        map_put(&known->ids, key, id);
    }
    return id;
}

static uint32_t log_counter(const struct counter *counter, bool even_if_known)
{
    bool is_new;
    uint64_t key = hash_mix(hash_text(counter->name), hash_text(counter->description));
    uint32_t id = id_of(&known_counters, key, &is_new);
    if (is_new || even_if_known)
        JOURNAL_LOG(ENTRY_COUNTER, log_number(id), log_text(counter->name),
                    log_text(counter->description), log_text(counter->unit),
                    log_number(counter->source), log_number(counter->flags));
    return id;
}

uint32_t counter_definitions_log(const struct counters *counters)
{
    if (!counters)
        return 0;
    for (; selection_formula(formulas_logged); formulas_logged++)
        JOURNAL_LOG(ENTRY_FORMULA, log_text(selection_formula(formulas_logged)));
    struct log_field fields[1 + COUNTERS_PER_SET_MAX];
    for (size_t i = 0; i < counters->count; i++)
        fields[1 + i] = log_number(log_counter(&counters->list[i].definition, false));
    bool is_new;
    uint32_t set =
        id_of(&known_sets, hash_bytes(fields + 1, counters->count * sizeof fields[0]), &is_new);
    fields[0] = log_number(set);
    if (is_new)
        journal_log(ENTRY_COUNTER_SET, fields, 1 + counters->count);
    return set;
}

void counter_definitions_update(const struct counters *counters)
{
    for (size_t i = 0; i < counters->count; i++)
        log_counter(&counters->list[i].definition, true);
}
