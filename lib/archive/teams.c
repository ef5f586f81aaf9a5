#include "archive/teams.h"

#include "journal/members.h"

#include <otf2/otf2.h>
#include <stdlib.h>

enum {
    NESTING_MAX = 256
};

void teams_read_entry(struct process *process, struct cursor *fields)
{
    struct team_entry entry = {.key = cursor_number(fields), .comm = NO_ID};
    entry.first_instance = cursor_number(fields);
    entry.parent_key = cursor_number(fields);
    entry.parent_instance = cursor_number(fields);
    entry.runs = cursor_bytes(fields);
    buffer_append(&process->teams, &entry, sizeof entry);
    process->failed |= process->teams.failed;
}

static int compare(const void *a, const void *b)
{
    const struct team_entry *first = a;
    const struct team_entry *second = b;
    if (first->key != second->key)
        return first->key < second->key ? -1 : 1;
    return (first->first_instance > second->first_instance) -
           (first->first_instance < second->first_instance);
}

void teams_sort(struct process *process)
{
    if (process->teams.size > 0)
        qsort(process->teams.data, BUFFER_COUNT(&process->teams, struct team_entry),
              sizeof(struct team_entry), compare);
}

static struct team_entry *entry_for(const struct process *process, uint64_t key, uint64_t instance)
{
    struct team_entry *entries = BUFFER_ITEMS(&process->teams, struct team_entry);
    const struct team_entry wanted = {.key = key, .first_instance = instance};
    size_t low = 0;
    for (size_t high = BUFFER_COUNT(&process->teams, struct team_entry); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare(&entries[middle], &wanted) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && entries[low - 1].key == key ? &entries[low - 1] : NULL;
}

static void define(struct process *process, struct team_entry *entry, unsigned nesting)
{
    uint64_t size = entry->is_defined ? 0 : members_count(entry->runs);
    entry->is_defined = true;
    if (size == 0 || size > BUFFER_COUNT(&process->snapshot.threads, struct thread_snapshot))
        return;
    struct team_entry *parent = entry_for(process, entry->parent_key, entry->parent_instance);
    if (parent && nesting < NESTING_MAX)
        define(process, parent, nesting + 1);

    struct definitions *definitions = process->definitions;
    struct group_row group = {OTF2_GROUP_TYPE_COMM_LOCATIONS, NO_ID, PARADIGM_OPENMP, 0};
    definitions_add(definitions, DEF_GROUP, &group);
    group = (struct group_row){OTF2_GROUP_TYPE_COMM_GROUP,
                               definitions_add_runs(definitions, entry->runs), PARADIGM_OPENMP,
                               process->row.rank};
    struct comm_row comm = {
        .name = definitions_add_string(definitions, ""),
        .group = definitions_add(definitions, DEF_GROUP, &group),
        .parent = id_mapping_get(&process->ids, DEF_COMM, parent ? parent->comm : NO_ID)};
    uint64_t members = hash_bytes(entry->runs.next, cursor_left(&entry->runs));
    comm.key = hash_mix(hash_mix(members, process->row.rank + 1), entry->parent_key);
    entry->comm = process_add(process, DEF_COMM, &comm);
}

struct team_entry *teams_find(struct process *process, uint64_t key, uint64_t instance)
{
    struct team_entry *entry = entry_for(process, key, instance);
    if (entry)
        define(process, entry, 0);
    return entry && process_use(process, DEF_COMM, entry->comm) ? entry : NULL;
}
