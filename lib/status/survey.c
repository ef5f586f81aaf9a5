#include "status/survey.h"

#include "base/text.h"
#include "journal/paradigms.h"

enum {
    PLACE_DEPTH_MAX = 8,
    POLLS_THAT_WAIT = 20 /* fewer may have been followed by work that leaves no record */
};

const struct known_comm *survey_comm(const struct survey *survey, uint64_t key)
{
    uint64_t position = map_get(&survey->comm_positions, key);
    return position ? &BUFFER_ITEMS(&survey->comms, struct known_comm)[position - 1] : NULL;
}

struct cursor survey_members(const struct survey *survey, uint64_t comm_key)
{
    const struct known_comm *comm = survey_comm(survey, comm_key);
    return comm && comm->members_size > 0
               ? cursor_over(survey->members.data + comm->members_at, comm->members_size)
               : cursor_over(NULL, 0);
}

static void add_comm(struct survey *survey, const struct comm_facts *facts)
{
    if (!survey_comm(survey, facts->key)) {
        struct known_comm comm = {facts->key, 0, survey->members.size, cursor_left(&facts->members),
                                  ""};
        buffer_append(&survey->members, facts->members.next, comm.members_size);
        buffer_append(&survey->comms, &comm, sizeof comm);
        survey->failed |= survey->members.failed || survey->comms.failed ||
                          !map_put(&survey->comm_positions, facts->key,
                                   BUFFER_COUNT(&survey->comms, struct known_comm));
    }
    struct known_comm *known = (struct known_comm *)(uintptr_t)survey_comm(survey, facts->key);
    if (known && facts->name_priority >= known->name_priority) {
        known->name_priority = facts->name_priority;
        text_format(known->name, sizeof known->name, "%s", facts->name);
    }
}

void survey_add_flow(struct survey *survey, struct flow flow)
{
    uint64_t key =
        hash_mix(survey_member_key(flow.comm_key, flow.from), (uint64_t)flow.to << 8 | flow.bucket);
    uint64_t position = map_get(&survey->flow_positions, key);
    if (position) {
        tag_sums_add(&BUFFER_ITEMS(&survey->flows, struct flow)[position - 1].under_way,
                     flow.under_way, 1);
        return;
    }
    buffer_append(&survey->flows, &flow, sizeof flow);
    survey->failed |= survey->flows.failed || !map_put(&survey->flow_positions, key,
                                                       BUFFER_COUNT(&survey->flows, struct flow));
}

static void add_started(struct survey *survey, uint64_t member_key, uint64_t count)
{
    count += map_get(&survey->collectives_started, member_key);
    survey->failed |= count > 0 && !map_put(&survey->collectives_started, member_key, count);
}

static void add_sequence(struct survey *survey, uint32_t rank, const struct process_log *log,
                         const struct sequence *sequence)
{
    struct comm_facts comm = lookup_comm(log, sequence->comm);
    if (sequence->kind == SEQUENCE_FENCES || !comm.is_known)
        return;
    if (sequence->kind == SEQUENCE_COLLECTIVES) {
        add_started(survey, survey_member_key(comm.key, rank), sequence->sums.count);
        return;
    }
    bool sends = sequence->kind == SEQUENCE_SENDS;
    uint32_t peer = comm_world_rank(&comm, sequence->peer, rank);
    struct flow flow = {
        comm.key, sends ? rank : peer, sends ? peer : rank, (uint32_t)sequence->bucket, {0}};
    tag_sums_add(&flow.under_way, sequence->sums, sends ? 1 : UINT64_MAX);
    add_comm(survey, &comm);
    survey_add_flow(survey, flow);
}

static void describe_place(struct standing *standing, const struct whole_profile *profile)
{
    const struct last_place *place = &profile->place;
    size_t first = place->depth > PLACE_DEPTH_MAX ? place->depth - PLACE_DEPTH_MAX : 0;
    struct region_facts innermost = {.name = ""};
    text_format(standing->place, sizeof standing->place, "%s", first ? "..." : "");
    for (size_t level = first; level < place->depth; level++) {
        innermost = lookup_region(profile->log, place->regions[level]);
        text_append(standing->place, sizeof standing->place, "%s%.80s", level ? " > " : "",
                    innermost.name);
    }
    if (place->polled) {
        innermost = lookup_region(profile->log, place->polled);
        text_append(standing->place, sizeof standing->place, "%spolling with %s",
                    standing->place[0] ? ", " : "", innermost.name);
    }
    if (innermost.paradigm == PARADIGM_MPI)
        text_format(standing->call, sizeof standing->call, "%s", innermost.name);
}

static void describe_peer(struct standing *standing, uint32_t peer, const char *suffix)
{
    const char *relation = strstr(standing->call, "Wait") ? "for" : "from";
    if (text_contains_nocase(standing->call, "send") && !strstr(standing->call, "recv"))
        relation = "to";
    text_format(standing->peer, sizeof standing->peer, " %s %u%s", relation, peer, suffix);
}

static void add_waits(struct survey *survey, struct standing *standing,
                      const struct whole_profile *profile)
{
    const struct thread_snapshot *thread = profile->thread;
    size_t count = BUFFER_COUNT(&thread->awaited, struct awaited);
    standing->unlisted = thread->awaited_count - (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        const struct awaited *awaited = &BUFFER_ITEMS(&thread->awaited, struct awaited)[i];
        struct comm_facts comm = lookup_comm(profile->log, awaited->comm);
        if (!comm.is_known || awaited->kind > AWAITS_POSTED_COLLECTIVE) {
            standing->unlisted++;
            continue;
        }
        struct pending wait = {
            .comm_key = comm.key,
            .peer =
                awaited->peer ? comm_world_rank(&comm, awaited->peer - 1, standing->rank) : NO_RANK,
            .tag = awaited->tag,
            .kind = (enum awaited_kind)awaited->kind,
            .is_posted = awaited->is_posted,
            .suffices = awaited->suffices};
        add_comm(survey, &comm);
        buffer_append(&survey->waits, &wait, sizeof wait);
        bool names_peer =
            (!wait.is_posted && !wait.suffices) || strcmp(standing->call, "MPI_Wait") == 0;
        if (standing->wait_count++ == 0 && names_peer && wait.peer != NO_RANK)
            describe_peer(standing, wait.peer, "");
    }
    if (thread->awaited_peer)
        describe_peer(standing, (uint32_t)(thread->awaited_peer & ~AWAITED_IN_OTHER_COMM) - 1,
                      thread->awaited_peer & AWAITED_IN_OTHER_COMM ? " of another communicator"
                                                                   : "");
}

static void describe_time(struct standing *standing, const struct whole_profile *profile,
                          double least_seconds)
{
    const struct process_log *log = profile->log;
    const struct last_place *place = &profile->place;
    double tick = process_log_seconds_per_tick(log);
    uint64_t since = MAX_OF(place->since, log->clock.first_point.tick);
    standing->entered = (double)(since - log->clock.first_point.tick) * tick;
    standing->seconds = (double)(MAX_OF(log->end_tick, since) - since) * tick;

    /* Copies of windows were made at different moments, up to one interval apart. */
    double least = log->is_running ? least_seconds : 0;
    if (log->flags & PROCESS_HAS_ONLY_COPIES)
        least += (double)log->sync_interval_ns / 1e9;
    standing->is_settled =
        standing->seconds >= least && (!place->polled || place->failed_polls >= POLLS_THAT_WAIT);
}

/* Workers that are idle, or all in one place, would only repeat each other. */
static bool adds_nothing(const struct survey *survey, const struct standing *standing)
{
    if (standing->thread == 0 || standing->wait_count > 0)
        return false;
    for (size_t i = survey_count(survey);
         i-- > 0 && survey_standing(survey, i)->rank == standing->rank;)
        if (survey_standing(survey, i)->thread > 0 &&
            strcmp(survey_standing(survey, i)->place, standing->place) == 0)
            return true;
    return standing->has_ended || !standing->place[0];
}

void survey_add_thread(struct survey *survey, uint32_t rank, const struct whole_profile *profile,
                       double least_seconds)
{
    const struct process_log *log = profile->log;
    if (!(log->flags & PROCESS_HAS_JOURNAL))
        return;
    const struct buffer *sequences = &profile->fold.sequences.rows;
    for (size_t i = 0; i < BUFFER_COUNT(sequences, struct sequence); i++)
        add_sequence(survey, rank, log, &BUFFER_ITEMS(sequences, struct sequence)[i]);

    struct standing standing;
    memset(&standing, 0, sizeof standing); /* its padding is sent too */
    standing.rank = rank;
    standing.thread = profile->thread->thread;
    standing.has_ended = log->flags & PROCESS_ENDED;
    standing.is_running = log->is_running;
    survey->is_running |= log->is_running;
    describe_time(&standing, profile, least_seconds);
    if (!standing.has_ended)
        describe_place(&standing, profile);
    if (standing.call[0])
        add_waits(survey, &standing, profile);
    if (!adds_nothing(survey, &standing))
        buffer_append(&survey->standings, &standing, sizeof standing);
    survey->failed |= survey->standings.failed || survey->waits.failed;
}

static void pack(void *context, struct buffer *message)
{
    const struct survey *survey = context;
    buffer_put_number(message, survey->is_running);
    buffer_put_bytes(message, survey->standings.data, survey->standings.size);
    buffer_put_bytes(message, survey->waits.data, survey->waits.size);
    size_t start = buffer_begin_bytes(message);
    for (size_t i = 0; i < BUFFER_COUNT(&survey->flows, struct flow); i++) {
        const struct flow *flow = &BUFFER_ITEMS(&survey->flows, struct flow)[i];
        if (flow->under_way.count || flow->under_way.hashes)
            buffer_append(message, flow, sizeof *flow);
    }
    buffer_end_bytes(message, start);
    buffer_put_number(message, survey->collectives_started.count);
    for (size_t i = 0; i < survey->collectives_started.capacity; i++) {
        const struct map_slot *slot = &survey->collectives_started.slots[i];
        if (slot->value) {
            buffer_put_number(message, slot->key);
            buffer_put_number(message, slot->value);
        }
    }
    for (size_t i = 0; i < BUFFER_COUNT(&survey->comms, struct known_comm); i++) {
        const struct known_comm *comm = &BUFFER_ITEMS(&survey->comms, struct known_comm)[i];
        buffer_put_number(message, comm->key);
        buffer_put_number(message, comm->name_priority);
        buffer_put_text(message, comm->name);
        buffer_put_bytes(message, survey_members(survey, comm->key).next, comm->members_size);
    }
    message->failed |= survey->failed;
}

static void merge(void *context, struct cursor *message)
{
    struct survey *survey = context;
    survey->is_running |= cursor_number(message) != 0;
    buffer_append_rest(&survey->standings, cursor_bytes(message));
    buffer_append_rest(&survey->waits, cursor_bytes(message));
    struct flow flow;
    for (struct cursor flows = cursor_bytes(message); cursor_left(&flows) >= sizeof flow;
         flows.next += sizeof flow) {
        memcpy(&flow, flows.next, sizeof flow);
        survey_add_flow(survey, flow);
    }
    for (uint64_t left = cursor_number(message); left > 0 && !message->failed; left--) {
        uint64_t key = cursor_number(message);
        add_started(survey, key, cursor_number(message));
    }
    while (cursor_left(message) > 0 && !message->failed) {
        struct comm_facts comm = {.key = cursor_number(message)};
        comm.name_priority = cursor_number(message);
        comm.name = cursor_text(message);
        comm.members = cursor_bytes(message);
        add_comm(survey, &comm);
    }
    survey->failed |= message->failed || survey->standings.failed || survey->waits.failed;
}

void survey_gather(struct survey *survey, const struct crew *crew)
{
    crew_reduce(crew, merge, pack, survey);
}

void survey_release(struct survey *survey)
{
    buffer_release(&survey->standings);
    buffer_release(&survey->waits);
    buffer_release(&survey->flows);
    map_release(&survey->flow_positions);
    buffer_release(&survey->comms);
    map_release(&survey->comm_positions);
    buffer_release(&survey->members);
    map_release(&survey->collectives_started);
}
