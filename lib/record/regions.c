#include "record/regions.h"

#include "base/hash.h"
#include "base/pages.h"
#include "job/notice.h"
#include "journal/log.h"
#include "papitrace.h"

#include <limits.h>
#include <string.h>

enum {
    BUCKET_COUNT = 1 << 18
};

_Atomic uint8_t region_states[REGION_ID_MAX + 1];
EXPORT_INNER_DATA(region_states);
struct region *regions_by_id[REGION_ID_MAX + 1];

static _Atomic(const struct region *) buckets[BUCKET_COUNT];
static uint32_t region_count;
static _Atomic bool has_lacked_room;

static bool matches(const struct region *region, const struct region_description *description)
{
    if (region->paradigm != description->paradigm || strcmp(region->name, description->name) != 0)
        return false;
    if (paradigm_traits(description->paradigm)->is_known_by_name)
        return true;
    const char *file = region->file;
    return region->line == description->line &&
           strcmp(file ? file : "", description->file ? description->file : "") == 0;
}

const struct region *region_find(const struct region_description *description)
{
    uint32_t hash = (uint32_t)hash_text(description->name);
    const struct region *region =
        atomic_load_explicit(&buckets[hash % BUCKET_COUNT], memory_order_acquire);
    while (region && !(region->hash == hash && matches(region, description)))
        region = region->next_in_bucket;
    return region;
}

bool region_was_refused(const char *name)
{
    return has_lacked_room || strnlen(name, NAME_LENGTH_MAX + 1) > NAME_LENGTH_MAX;
}

/* A compiled function is logged even if it is left out, as a sign that it has run. */
static void log_region(const struct region *region, enum region_state state)
{
    if (state != REGION_RECORDED && !region->symbol)
        return;
    enum {
        FIELDS_OF_ALL = 6
    };
    const char *file = region->file;
    const struct code_address *site = &region->site;
    const struct log_field fields[] = {log_number(region->id),
                                       log_number(region->paradigm),
                                       log_number(region->role),
                                       log_text(region->name),
                                       log_text(file ? file : ""),
                                       log_number(region->line),
                                       log_text(region->symbol ? region->symbol : region->name),
                                       log_text(site->path ? site->path : ""),
                                       log_text(site->path ? site->identity : ""),
                                       log_number(site->address)};
    size_t has_own_symbol = region->symbol && region->symbol != region->name;
    journal_log(ENTRY_REGION, fields,
                site->path ? COUNT_OF(fields) : FIELDS_OF_ALL + has_own_symbol);
}

static void set_place(struct region *region, const struct region_description *description)
{
    static const char *previous_file = "";
    if (!description->file || strnlen(description->file, PATH_MAX) == PATH_MAX)
        return;
    const char *file = strcmp(description->file, previous_file) == 0
                           ? previous_file
                           : permanent_copy(description->file);
    previous_file = file ? file : "";
    region->line = description->line;
    region->file = file;
}

static int add(const struct region_description *description, region_filter *admits,
               const struct region **added)
{
    size_t length = strnlen(description->name, NAME_LENGTH_MAX + 1);
    if (length > NAME_LENGTH_MAX) {
        notice_once(
            "region \"%.40s...\" is not recorded: a name may have at most %d bytes. Shorten it",
            description->name, NAME_LENGTH_MAX);
        return PAPITRACE_ERROR_LIMIT;
    }
    if (region_count == REGION_ID_MAX) {
        notice_once("region \"%.200s\" and later new ones are not recorded: a process may have at "
                    "most %d names. Keep changing values out of region names",
                    description->name, REGION_ID_MAX);
        has_lacked_room = true;
        return PAPITRACE_ERROR_LIMIT;
    }
    struct region *region = permanent_allocate(sizeof *region + length + 1);
    if (!region) {
        notice_once("region \"%.200s\" is not recorded, because memory has run out",
                    description->name);
        has_lacked_room = true;
        return PAPITRACE_ERROR_MEMORY;
    }
    memcpy(region->name, description->name, length);
    region->hash = (uint32_t)hash_text(region->name);
    region->id = ++region_count;
    region->paradigm = (uint8_t)description->paradigm;
    region->role = (uint8_t)description->role;
    if (description->symbol)
        region->symbol = strcmp(description->symbol, region->name) == 0
                             ? region->name
                             : permanent_copy(description->symbol);
    set_place(region, description);
    enum region_state state = admits(region) ? REGION_RECORDED : REGION_EXCLUDED;
    log_region(region, state);

    _Atomic(const struct region *) *bucket = &buckets[region->hash % BUCKET_COUNT];
    regions_by_id[region->id] = region;
    region->next_in_bucket = atomic_load(bucket);
    atomic_store(&region_states[region->id], (uint8_t)state);
    atomic_store(bucket, region);
    *added = region;
    return PAPITRACE_OK;
}

int regions_define(const struct region_description *description, region_filter *admits,
                   const struct region **region)
{
    *region = region_find(description);
    if (!*region)
        return add(description, admits, region);
    if (!region_is_complete(*region, description)) {
        set_place(regions_by_id[(*region)->id], description);
        log_region(*region, region_state((*region)->id));
    }
    return PAPITRACE_OK;
}

uint32_t regions_define_site(uint32_t id, struct code_address site)
{
    size_t size = sizeof(struct region) + strlen(regions_by_id[id]->name) + 1;
    struct region *twin = region_count < REGION_ID_MAX ? permanent_allocate(size) : NULL;
    if (!twin)
        return id;
    memcpy(twin, regions_by_id[id], size);
    twin->id = ++region_count;
    twin->site = site;
    log_region(twin, region_state(id));
    regions_by_id[twin->id] = twin;
    atomic_store(&region_states[twin->id], (uint8_t)region_state(id));
    return twin->id;
}

void regions_log_all(void)
{
    for (uint32_t id = 1; id <= region_count; id++)
        log_region(regions_by_id[id], region_state(id));
}

void regions_apply_filter(region_filter *admits)
{
    for (uint32_t id = 1; id <= region_count; id++)
        atomic_store(&region_states[id],
                     admits(regions_by_id[id]) ? REGION_RECORDED : REGION_EXCLUDED);
}

bool regions_are_all_left_out(void)
{
    uint32_t id = 1;
    while (id <= region_count && region_state(id) == REGION_EXCLUDED)
        id++;
    return region_count > 0 && id > region_count;
}

void regions_set_role(uint32_t id, enum role role)
{
    if (regions_by_id[id]->role == role)
        return;
    regions_by_id[id]->role = (uint8_t)role;
    log_region(regions_by_id[id], region_state(id));
}
