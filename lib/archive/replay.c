#include "archive/replay.h"

#include "archive/replay_state.h"
#include "base/text.h"
#include "base/varint.h"

enum {
    PROGRAM_ARGUMENTS_MAX = 256,
    PROGRAM_REGION = 0 /* an id that no journal uses */
};

static size_t depth_of(const struct replay *replay)
{
    return BUFFER_COUNT(&replay->stack, uint32_t);
}

static uint32_t region_at(const struct replay *replay, size_t level)
{
    return BUFFER_ITEMS(&replay->stack, uint32_t)[level];
}

static void advance_to(struct replay *replay, uint64_t tick)
{
    replay->tick = MAX_OF(replay->tick, tick);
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

/* A set whose definition is lost counts as empty: its values could not be named. */
static void choose_counter_set(struct replay *replay, uint64_t set)
{
    memset(replay->stored_values, 0, sizeof replay->stored_values);
    if (set == replay->counter_set)
        return;
    struct process *process = replay->process;
    replay->counter_set = set;
    replay->counter_count = 0;
    if (set >= BUFFER_COUNT(&process->sets, struct cursor))
        return;

    struct cursor ids = BUFFER_ITEMS(&process->sets, struct cursor)[set];
    uint8_t count = 0;
    uint64_t list = NO_ID;
    for (; ids.next != ids.end; count++) {
        const struct member_row *member = process_counter(process, cursor_number(&ids));
        if (!member || count == COUNTERS_PER_SET_MAX)
            return;
        replay->types[count] = member_value_type(member);
        struct member_list_row row = {list,
                                      definitions_add(process->definitions, DEF_MEMBER, member)};
        list = definitions_add(process->definitions, DEF_MEMBER_LIST, &row);
    }
    bool strict = !(replay->thread->flags & THREAD_CHANGES_COUNTERS);
    struct class_row row = {list,
                            strict ? OTF2_METRIC_SYNCHRONOUS_STRICT : OTF2_METRIC_SYNCHRONOUS};
    if (count > 0)
        replay->metric = process_add(process, DEF_CLASS, &row);
    replay->counter_count = count;
}

static ALWAYS_INLINE void read_values(struct replay *replay, struct cursor *fields)
{
    for (size_t i = 0; i < replay->counter_count; i++) {
        replay->stored_values[i] += zigzag_decode(cursor_number(fields));
        replay->values[i].unsigned_int = replay->stored_values[i];
    }
}

static ALWAYS_INLINE void emit_sample(struct replay *replay)
{
    if (replay->counter_count > 0)
        EMIT(replay, Metric, replay->metric, replay->counter_count, replay->types, replay->values);
}

static void add_tally(struct replay *replay, struct cursor *fields)
{
    uint64_t region = cursor_number(fields);
    uint64_t calls;
    if (cursor_left(fields) < sizeof calls || !replay_knows(replay, DEF_REGION, region))
        return;
    memcpy(&calls, fields->next, sizeof calls);
    size_t slot = 0;
    while (slot < replay->tally_count && replay->tallies[slot].region != region)
        slot++;
    if (slot == COUNT_OF(replay->tallies))
        return;
    if (slot == replay->tally_count) {
        replay->tallies[replay->tally_count++].region = (uint32_t)region;
        replay->tallies[slot].calls = 0;
    }
    replay->tallies[slot].calls += calls;
}

/* A run of failed polls is one visit of no length. It stands right before the next Enter or Leave,
 * whose sample it shares, so all time and counts stay with the region that was polling. */
static NOINLINE void emit_tallies(struct replay *replay)
{
    struct process *process = replay->process;
    struct definitions *definitions = process->definitions;
    uint32_t name = definitions_add_string(definitions, "MPI failed polls");
    uint32_t file = definitions_add_string(definitions, "MPI");
    struct region_row row = {.paradigm = PARADIGM_MPI,
                             .name = name,
                             .key_file = file,
                             .canonical_name = name,
                             .file = file,
                             .role = OTF2_REGION_ROLE_ARTIFICIAL};
    uint32_t region = process_add(process, DEF_REGION, &row);

    for (size_t i = 0; i < replay->tally_count; i++) {
        const struct region_row *polled =
            definitions_row(definitions, DEF_REGION,
                            id_mapping_get(&process->ids, DEF_REGION, replay->tallies[i].region));
        replay_attach(replay, definitions_string(definitions, polled->name),
                      "Calls that found nothing", replay->tallies[i].calls);
    }
    replay->tally_count = 0;
    emit_sample(replay);
    EMIT(replay, Enter, region);
    emit_sample(replay);
    EMIT_WITH(replay, replay->attributes, Leave, region);
}

static ALWAYS_INLINE void flush_tallies(struct replay *replay)
{
    if (unlikely(replay->tally_count > 0))
        emit_tallies(replay);
}

static ALWAYS_INLINE void enter(struct replay *replay, uint32_t region)
{
    if (unlikely(!replay_knows(replay, DEF_REGION, region)))
        process_define_lost_region(replay->process, region);
    struct buffer *stack = &replay->stack;
    if (likely(stack->size < stack->capacity)) {
        memcpy(stack->data + stack->size, &region, sizeof region);
        stack->size += sizeof region;
    } else {
        buffer_append(stack, &region, sizeof region);
        replay->failed |= stack->failed;
    }
    emit_sample(replay);
    EMIT(replay, Enter, region);
}

static ALWAYS_INLINE void leave_innermost(struct replay *replay, OTF2_AttributeList *attributes)
{
    replay->stack.size -= sizeof(uint32_t);
    emit_sample(replay);
    EMIT_WITH(replay, attributes, Leave, region_at(replay, depth_of(replay)));
}

static void close_down_to(struct replay *replay, size_t depth, bool unfinished)
{
    flush_tallies(replay);
    while (depth_of(replay) > depth) {
        if (unfinished)
            replay_attach(replay, "papitrace::unfinished", "The region's real end was not recorded",
                          1);
        leave_innermost(replay, replay->attributes);
    }
}

/* Only a loss in the journal brings a Leave that does not match. */
static NOINLINE void leave_out_of_order(struct replay *replay, uint32_t region)
{
    size_t depth = depth_of(replay);
    while (depth > 0 && region_at(replay, depth - 1) != region)
        depth--;
    if (depth == 0)
        return;
    close_down_to(replay, depth, true);
    leave_innermost(replay, NULL);
}

static ALWAYS_INLINE void leave(struct replay *replay, uint32_t region)
{
    if (likely(depth_of(replay) > 0 && region_at(replay, depth_of(replay) - 1) == region))
        leave_innermost(replay, NULL);
    else
        leave_out_of_order(replay, region);
}

/* After a gap, leaves what has ended meanwhile, and enters what has begun. */
static void resume_after_loss(struct replay *replay, struct cursor open_regions, uint64_t tick)
{
    size_t shared = 0;
    struct cursor rest = open_regions;
    while (shared < depth_of(replay) && cursor_left(&rest) > 0 &&
           cursor_number(&rest) == region_at(replay, shared)) {
        shared++;
        open_regions = rest;
    }
    close_down_to(replay, shared, true);
    advance_to(replay, tick);
    while (cursor_left(&open_regions) > 0) {
        uint64_t region = cursor_number(&open_regions);
        if (region <= REGION_ID_MAX)
            enter(replay, (uint32_t)region);
    }
}

static void replay_other(struct replay *replay, struct record *record)
{
    switch (record->kind) {
    case RECORD_BLOCK_START:
    case RECORD_COUNTER_SET:
        choose_counter_set(replay, cursor_number(&record->fields));
        break;
    case RECORD_FLUSH: {
        uint64_t stop = replay->tick + (cursor_number(&record->fields) & INT64_MAX >> 8);
        replay->location->last_tick = MAX_OF(replay->location->last_tick, stop);
        EMIT(replay, BufferFlush, stop);
        break;
    }
    case RECORD_TALLY:
        add_tally(replay, &record->fields);
        break;
    case RECORD_STOP:
        replay->process->row.flags |= PROCESS_STOPPED_EARLY;
        close_down_to(replay, 0, true);
        break;
    default:
        if (!replay_mpi_record(replay, record))
            replay->process->row.unknown_records++;
    }
}

static void replay_block(struct replay *replay, struct block block, bool follows_loss)
{
    struct record record;
    if (follows_loss && block_next_record(&block, &record) && record.kind == RECORD_BLOCK_START) {
        choose_counter_set(replay, cursor_number(&record.fields));
        resume_after_loss(replay, record.fields, block.tick);
    }
    while (!replay->failed && block_next_record(&block, &record)) {
        replay->previous_tick = replay->tick;
        advance_to(replay, block.tick);
        if (record.kind == RECORD_ENTER) {
            read_values(replay, &record.fields);
            flush_tallies(replay);
            enter(replay, record.region);
        } else if (record.kind == RECORD_LEAVE) {
            read_values(replay, &record.fields);
            flush_tallies(replay);
            leave(replay, record.region);
        } else {
            struct record other = record; /* a copy, so that `record` can stay in registers */
            replay_other(replay, &other);
        }
    }
    replay->location->lost_bytes += cursor_left(&block.records);
}

static void replay_stream(struct replay *replay)
{
    struct stream_reader reader;
    struct block block;
    stream_reader_open(&reader, replay->process->directory, replay->thread);
    while (!replay->failed && stream_reader_next(&reader, &block)) {
        struct block peek = block;
        struct record first;
        if (replay->location->first_tick == UINT64_MAX && block_next_record(&peek, &first))
            replay->tick = replay->location->first_tick = peek.tick;
        replay_block(replay, block, block.follows_loss);
    }
    replay->location->lost_bytes += reader.lost_bytes;
    replay->failed |= reader.failed;
    stream_reader_close(&reader);
}

/* Scalasca insists on a region that has the program's name, and its command line as well. */
static void begin_program(struct replay *replay)
{
    struct process *process = replay->process;
    char words[4097] = "";
    size_t size = MIN_OF(cursor_left(&process->command), sizeof words - 1);
    memcpy(words, process->command.next, size);

    OTF2_StringRef ids[1 + PROGRAM_ARGUMENTS_MAX];
    char command[sizeof words] = "";
    uint32_t count = 0;
    for (const char *word = words; count == 0 || (word < words + size && count < COUNT_OF(ids));
         word += strlen(word) + 1) {
        text_append(command, sizeof command, "%s%s", count ? " " : "", word);
        ids[count++] = process_add_string(process, word);
    }
    struct region_row row = {.paradigm = OTF2_PARADIGM_MEASUREMENT_SYSTEM,
                             .name = definitions_add_string(process->definitions, process->program),
                             .key_file = NO_ID,
                             .key_line = hash_text(command),
                             .canonical_name =
                                 definitions_add_string(process->definitions, command),
                             .file = NO_ID,
                             .role = OTF2_REGION_ROLE_ARTIFICIAL};
    process->failed |= !id_mapping_set(&process->ids, DEF_REGION, PROGRAM_REGION,
                                       definitions_add(process->definitions, DEF_REGION, &row));
    replay->tick = replay->location->first_tick = process->clock.first_point.tick;
    EMIT(replay, ProgramBegin, ids[0], count - 1, ids + 1);
}

bool replay_thread(struct process *process, const struct thread_snapshot *thread,
                   OTF2_EvtWriter *writer, struct location_row *location)
{
    struct replay replay = {.process = process,
                            .thread = thread,
                            .writer = writer,
                            .location = location,
                            .attributes = OTF2_AttributeList_New()};
    replay.failed = !replay.attributes;
    location->first_tick = UINT64_MAX;

    bool frames_program = thread->thread == 0 && process->clock.point_count > 0;
    if (frames_program)
        begin_program(&replay);
    if (process->directory)
        replay_stream(&replay);
    if (!replay.failed && (frames_program || depth_of(&replay) + replay.tally_count > 0)) {
        advance_to(&replay, process->end_tick);
        close_down_to(&replay, 0, !(process->row.flags & PROCESS_ENDED) || thread->ended);
    }
    if (frames_program)
        EMIT(&replay, ProgramEnd, OTF2_UNDEFINED_INT64);
    location->last_tick = MAX_OF(location->last_tick, replay.tick);

    if (replay.attributes)
        OTF2_AttributeList_Delete(replay.attributes);
    buffer_release(&replay.stack);
    return !replay.failed && !process->failed;
}
