#include "archive/replay.h"

#include "archive/replay_regions.h"
#include "base/text.h"

enum {
    PROGRAM_ARGUMENTS_MAX = 256,
    PLACE_DEPTH_MAX = 8,
    PROGRAM_REGION = 0 /* an id that no journal uses */
};

static void advance_to(struct replay *replay, uint64_t tick)
{
    replay->tick = MAX_OF(replay->tick, tick);
}

/* What only describes the stream, or the state of recording, holds inside a discard too. */
static bool replay_structure(struct replay *replay, struct record *record)
{
    switch (record->kind) {
    case RECORD_BLOCK_START:
    case RECORD_COUNTER_SET:
        replay_choose_counter_set(replay, cursor_number(&record->fields));
        return true;
    case RECORD_CLOCK_RATE:
        replay->clock_rate = cursor_number(&record->fields);
        replay->clocks = cursor_number(&record->fields);
        return true;
    case RECORD_STOP:
        replay->process->row.flags |= PROCESS_STOPPED_EARLY;
        replay_close_all(replay, true);
        return true;
    case RECORD_SWITCH:
        replay_switch(replay, cursor_number(&record->fields) == 0);
        return true;
    case RECORD_LEAVE_BENEATH: {
        uint64_t region = cursor_number(&record->fields);
        replay_read_values(replay, &record->fields);
        replay_leave_beneath(replay, (uint32_t)region & REGION_ID_MAX);
        return true;
    }
    case RECORD_SAMPLE:
        cursor_number(&record->fields);
        replay_read_values(replay, &record->fields);
        if (!replay->discarding)
            replay_free_sample(replay);
        return true;
    case RECORD_THROTTLED:
        replay_add_throttled(replay, &record->fields);
        return true;
    case RECORD_RESUMPTION:
        replay_note_resumption(replay, (uint32_t)cursor_number(&record->fields));
        return true;
    default:
        return record->kind == RECORD_DISCARD || replay_thread_record(replay, record);
    }
}

static void replay_other(struct replay *replay, struct record *record)
{
    if (replay_structure(replay, record))
        return;
    if (replay->discarding) {
        if (record->kind >= RECORD_SEND && record->kind <= RECORD_RMA_DONE)
            replay->process->row.incomplete |= INCOMPLETE_MPI;
    } else if (record->kind == RECORD_FLUSH) {
        uint64_t stop = replay->tick + (cursor_number(&record->fields) & INT64_MAX >> 8);
        replay->location->last_tick = MAX_OF(replay->location->last_tick, stop);
        EMIT(replay, BufferFlush, stop);
    } else if (record->kind == RECORD_TALLY) {
        replay_add_tally(replay, &record->fields);
    } else if (!replay_annotation(replay, record) && !replay_mpi_record(replay, record)) {
        replay->process->row.unknown_records++;
    }
}

static void follow_discards(struct replay *replay, uint64_t offset)
{
    const struct stretch *discards = BUFFER_ITEMS(&replay->foresight.discards, struct stretch);
    size_t count = BUFFER_COUNT(&replay->foresight.discards, struct stretch);
    while (replay->next_discard < count && discards[replay->next_discard].to <= offset)
        replay->next_discard++;
    const struct stretch *next =
        replay->next_discard < count ? &discards[replay->next_discard] : NULL;
    replay_set_discarding(replay, next && next->from <= offset);
    replay->next_boundary = UINT64_MAX;
    if (next)
        replay->next_boundary = replay->discarding ? next->to : next->from;
}

static NOINLINE void follow_foresight(struct replay *replay, uint64_t offset)
{
    const struct buffer *list = &replay->foresight.collectives;
    const struct stretch *collectives = BUFFER_ITEMS(list, struct stretch);
    size_t count = BUFFER_COUNT(list, struct stretch);
    follow_discards(replay, offset);
    for (; replay->next_collective < count && collectives[replay->next_collective].from <= offset;
         replay->next_collective++)
        if (offset < collectives[replay->next_collective].to && !replay->discarding)
            replay_begin_collective(replay);
    if (replay->next_collective < count)
        replay->next_boundary =
            MIN_OF(replay->next_boundary, collectives[replay->next_collective].from);
}

static void replay_block(struct replay *replay, struct block block)
{
    struct record record;
    if (block.follows_loss && block_next_record(&block, &record) &&
        record.kind == RECORD_BLOCK_START) {
        replay_choose_counter_set(replay, cursor_number(&record.fields));
        replay_resume(replay, record.fields, block.tick);
    }
    for (uint64_t offset = block_offset(&block);
         !replay->failed && block_next_record(&block, &record); offset = block_offset(&block)) {
        replay->previous_tick = replay->tick;
        advance_to(replay, block.tick);
        if (unlikely(offset >= replay->next_boundary))
            follow_foresight(replay, offset);
        if (record.kind == RECORD_ENTER) {
            replay_read_values(replay, &record.fields);
            replay_enter(replay, record.region);
        } else if (record.kind == RECORD_LEAVE) {
            replay_read_values(replay, &record.fields);
            replay_leave(replay, record.region);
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
    replay->failed |= !foresight_take(&replay->foresight, replay->process, replay->thread);
    stream_reader_open(&reader, replay->process->directory, replay->thread);
    while (!replay->failed && stream_reader_next(&reader, &block)) {
        struct block peek = block;
        struct record first;
        if (replay->location->first_tick == UINT64_MAX && block_next_record(&peek, &first))
            replay->tick = replay->location->first_tick = peek.tick;
        replay_block(replay, block);
        if (replay->process->count_progress)
            replay->process->count_progress(cursor_left(&block.records));
    }
    replay->location->lost_bytes += reader.lost_bytes;
    replay->failed |= reader.failed;
    process_note_read_error(replay->process, reader.read_error);
    stream_reader_close(&reader);
    replay_set_discarding(replay, false);
    foresight_release(&replay->foresight);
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

static const char *name_of(const struct replay *replay, uint32_t region)
{
    const struct process *process = replay->process;
    uint32_t id = id_mapping_get(&process->ids, DEF_REGION, region & ~HIDDEN_REGION);
    const struct region_row *row =
        id == NO_ID ? NULL : definitions_row(process->definitions, DEF_REGION, id);
    return row ? definitions_string(process->definitions, row->name) : "?";
}

/* As in "solve > MPI_Recv from 0". */
static uint32_t describe_last_place(const struct replay *replay)
{
    char place[1024] = "";
    size_t depth = replay_depth(replay);
    size_t first = depth > PLACE_DEPTH_MAX ? depth - PLACE_DEPTH_MAX : 0;
    const char *innermost = "";
    for (size_t level = first; level < depth; level++) {
        innermost = name_of(replay, replay_region_at(replay, level));
        text_append(place, sizeof place, "%s%.80s",
                    level > first ? " > "
                    : first       ? "... > "
                                  : "",
                    innermost);
    }
    uint64_t peer = replay->thread->awaited_peer;
    if (peer && text_starts_with(innermost, "MPI_")) {
        const char *relation = strstr(innermost, "Wait") ? "for" : "from";
        if (text_contains(innermost, "send") && !strstr(innermost, "recv"))
            relation = "to";
        text_append(place, sizeof place, " %s %u%s", relation,
                    (unsigned)(peer & ~AWAITED_IN_OTHER_COMM) - 1,
                    peer & AWAITED_IN_OTHER_COMM ? " of another communicator" : "");
    }
    if (replay->tally_count > 0)
        text_append(place, sizeof place, "%spolling with %s", place[0] ? ", " : "",
                    name_of(replay, replay->tallies[0].region));
    return definitions_add_string(replay->process->definitions, place);
}

/* A thread that outlives the trace has no last sample, so its open regions lack counts. */
static void close_at_end(struct replay *replay)
{
    bool outlived = (replay->process->row.flags & PROCESS_ENDED) && !replay->thread->ended;
    bool lacks_counts = outlived && replay->counter_count > 0 && replay_depth(replay) > 0;
    if (lacks_counts)
        replay->process->row.flags |= PROCESS_HAS_UNCOUNTED_ENDS;
    replay_close_all(replay, !outlived || lacks_counts);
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
    replay_end_idle_worker(&replay);
    bool died = (process->row.flags & (PROCESS_HAS_JOURNAL | PROCESS_ENDED)) == PROCESS_HAS_JOURNAL;
    location->last_place = died && !replay.failed ? describe_last_place(&replay) : NO_ID;
    location->lost_window = thread->started && !thread->ended && !thread->has_window &&
                            !(process->row.flags & PROCESS_HAS_ONLY_COPIES);
    if (!replay.failed &&
        (frames_program ||
         replay_depth(&replay) + replay.tally_count + replay.constructs.size > 0)) {
        advance_to(&replay, process->end_tick);
        close_at_end(&replay);
    }
    replay_switch(&replay, false);
    replay_emit_throttled(&replay);
    if (frames_program)
        EMIT(&replay, ProgramEnd, OTF2_UNDEFINED_INT64);
    location->last_tick = MAX_OF(location->last_tick, replay.tick);

    if (replay.attributes)
        OTF2_AttributeList_Delete(replay.attributes);
    buffer_release(&replay.stack);
    buffer_release(&replay.constructs);
    return !replay.failed && !process->failed;
}
