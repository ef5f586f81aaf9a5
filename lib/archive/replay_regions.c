#include "archive/replay_regions.h"

static void update_unusual(struct replay *replay)
{
    replay->unusual =
        replay->tally_count > 0 || replay->off || replay->discarding || replay->resumed;
}

void replay_attach(struct replay *replay, const char *name, const char *description, uint64_t value)
{
    struct definitions *definitions = replay->process->definitions;
    struct attribute_row row = {.name = definitions_add_string(definitions, name),
                                .type = OTF2_TYPE_UINT64};
    row.description = definitions_add_string(definitions, description);
    OTF2_AttributeList_AddUint64(replay->attributes,
                                 process_add(replay->process, DEF_ATTRIBUTE, &row), value);
}

bool replay_read_count(const struct replay *replay, struct cursor *fields, uint32_t *region,
                       uint64_t *count)
{
    *region = (uint32_t)cursor_number(fields);
    if (cursor_left(fields) < sizeof *count || !replay_knows(replay, DEF_REGION, *region))
        return false;
    memcpy(count, fields->next, sizeof *count);
    return true;
}

uint32_t replay_artificial_region(struct replay *replay, const char *name, enum paradigm paradigm,
                                  const char *file)
{
    struct definitions *definitions = replay->process->definitions;
    struct region_row row = {.paradigm = paradigm, .role = OTF2_REGION_ROLE_ARTIFICIAL};
    row.name = row.canonical_name = definitions_add_string(definitions, name);
    row.file = row.key_file = file ? definitions_add_string(definitions, file) : NO_ID;
    return process_add(replay->process, DEF_REGION, &row);
}

void replay_note_resumption(struct replay *replay, uint32_t region)
{
    replay->resumed = region;
    update_unusual(replay);
}

static void attach_resumed(struct replay *replay)
{
    replay_attach(replay, "papitrace::resumed", "This visit continues the one before", 1);
}

void replay_add_tally(struct replay *replay, struct cursor *fields)
{
    uint32_t region;
    uint64_t calls;
    if (!replay_read_count(replay, fields, &region, &calls))
        return;
    size_t slot = 0;
    while (slot < replay->tally_count && replay->tallies[slot].region != region)
        slot++;
    if (slot == COUNT_OF(replay->tallies))
        return;
    if (slot == replay->tally_count) {
        replay->tallies[replay->tally_count++].region = region;
        replay->tallies[slot].calls = 0;
    }
    replay->tallies[slot].calls += calls;
    replay->unusual = true;
}

/* A run of failed polls is one visit of no length. It stands right before the next Enter or Leave,
 * whose sample it shares, so all time and counts stay with the region that was polling. */
static void emit_tallies(struct replay *replay)
{
    if (replay->tally_count == 0)
        return;
    struct process *process = replay->process;
    struct definitions *definitions = process->definitions;
    uint32_t region = replay_artificial_region(replay, "MPI failed polls", PARADIGM_MPI, "MPI");

    for (size_t i = 0; i < replay->tally_count; i++) {
        const struct region_row *polled =
            definitions_row(definitions, DEF_REGION,
                            id_mapping_get(&process->ids, DEF_REGION, replay->tallies[i].region));
        replay_attach(replay, definitions_string(definitions, polled->name),
                      "Calls that found nothing", replay->tallies[i].calls);
    }
    replay->tally_count = 0;
    update_unusual(replay);
    replay_emit_sample(replay);
    EMIT(replay, Enter, region);
    replay_emit_sample(replay);
    EMIT_WITH(replay, replay->attributes, Leave, region);
}

void replay_switch(struct replay *replay, bool off)
{
    if (off == replay->off)
        return;
    emit_tallies(replay);
    EMIT(replay, MeasurementOnOff, off ? OTF2_MEASUREMENT_OFF : OTF2_MEASUREMENT_ON);
    replay->off = off;
    update_unusual(replay);
}

/* As in Score-P, a gap of no length shows where something was discarded. */
void replay_set_discarding(struct replay *replay, bool discarding)
{
    if (discarding && !replay->discarding && !replay->off) {
        replay_switch(replay, true);
        replay_switch(replay, false);
    }
    replay->discarding = discarding;
    update_unusual(replay);
}

/* Scalasca takes a stretch with recording off for a region, so none may begin or end inside it. */
void replay_emit_boundary(struct replay *replay, bool enters, uint32_t region)
{
    if (replay->off)
        EMIT(replay, MeasurementOnOff, OTF2_MEASUREMENT_ON);
    replay_emit_sample(replay);
    if (enters)
        EMIT_WITH(replay, replay->attributes, Enter, region);
    else
        EMIT_WITH(replay, replay->attributes, Leave, region);
    if (replay->off)
        EMIT(replay, MeasurementOnOff, OTF2_MEASUREMENT_OFF);
}

void replay_enter_rarely(struct replay *replay, uint32_t region)
{
    emit_tallies(replay);
    if (!replay_knows(replay, DEF_REGION, region))
        process_define_lost_region(replay->process, region);
    uint32_t entry = replay->discarding ? region | HIDDEN_REGION : region;
    buffer_append(&replay->stack, &entry, sizeof entry);
    replay->failed |= replay->stack.failed;
    if (!replay->discarding && replay->resumed == region)
        attach_resumed(replay);
    replay_note_resumption(replay, 0);
    if (!replay->discarding)
        replay_emit_boundary(replay, true, region);
}

void replay_close_down_to(struct replay *replay, size_t depth, bool unfinished)
{
    emit_tallies(replay);
    while (replay_depth(replay) > depth) {
        replay->stack.size -= sizeof(uint32_t);
        uint32_t region = replay_region_at(replay, replay_depth(replay));
        if (region & HIDDEN_REGION)
            continue;
        if (unfinished)
            replay_attach(replay, "papitrace::unfinished", "The region's real end was not recorded",
                          1);
        replay_emit_boundary(replay, false, region);
    }
}

/* The depth at which the region is open, or 0. */
static size_t depth_of(const struct replay *replay, uint32_t region)
{
    size_t depth = replay_depth(replay);
    while (depth > 0 && (replay_region_at(replay, depth - 1) & ~HIDDEN_REGION) != region)
        depth--;
    return depth;
}

/* Only a loss in the journal brings a Leave that does not match the innermost region. */
void replay_leave_rarely(struct replay *replay, uint32_t region)
{
    size_t depth = depth_of(replay, region);
    if (depth == 0)
        return;
    replay_close_down_to(replay, depth, true);
    replay_close_down_to(replay, depth - 1, false);
}

void replay_leave_beneath(struct replay *replay, uint32_t region)
{
    size_t depth = depth_of(replay, region);
    size_t top = replay_depth(replay);
    if (depth == 0)
        return;
    uint32_t *stack = BUFFER_ITEMS(&replay->stack, uint32_t);
    bool written = !(stack[depth - 1] & HIDDEN_REGION);
    if (written)
        replay_close_down_to(replay, depth - 1, false);
    for (size_t level = depth; level < top; level++) {
        stack[level - 1] = stack[level];
        if (written && !(stack[level] & HIDDEN_REGION)) {
            attach_resumed(replay);
            replay_emit_boundary(replay, true, stack[level]);
        }
    }
    replay->stack.size = (top - 1) * sizeof *stack;
}

void replay_resume(struct replay *replay, struct cursor open_regions, uint64_t tick)
{
    size_t shared = 0;
    struct cursor rest = open_regions;
    while (shared < replay_depth(replay) && cursor_left(&rest) > 0 &&
           cursor_number(&rest) == (replay_region_at(replay, shared) & ~HIDDEN_REGION)) {
        shared++;
        open_regions = rest;
    }
    replay_close_down_to(replay, shared, true);
    replay->tick = MAX_OF(replay->tick, tick);
    while (cursor_left(&open_regions) > 0) {
        uint64_t region = cursor_number(&open_regions);
        if (region <= REGION_ID_MAX)
            replay_enter_rarely(replay, (uint32_t)region);
    }
}
