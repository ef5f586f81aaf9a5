#include "otf2/contexts.h"

struct contexts contexts_of(const struct samples *samples, const struct thread_snapshot *thread)
{
    struct contexts contexts = {
        .samples = samples, .open = NO_ID, .last = NO_ID, .first_tick = UINT64_MAX};
    contexts.next = contexts.end = BUFFER_ITEMS(&thread->samples, struct timed_sample);
    if (contexts.next)
        contexts.end += BUFFER_COUNT(&thread->samples, struct timed_sample);
    return contexts;
}

static uint32_t parent_of(const struct process *process, uint32_t context)
{
    const struct context_row *row = definitions_row(process->definitions, DEF_CONTEXT, context);
    return (uint32_t)row->parent;
}

/* OTF2 counts the contexts that are new, and one more in which the thread has moved on. A parent's
 * id is below its child's, and NO_ID plus one is below all. */
static uint32_t unwind_distance(const struct process *process, uint32_t from, uint32_t to)
{
    uint32_t distance = 1;
    while (from != to) {
        if (from + 1 > to + 1) {
            from = parent_of(process, from);
        } else {
            to = parent_of(process, to);
            distance++;
        }
    }
    return distance;
}

/* The regions on a node's path are the ones that are open anyway. */
static uint32_t context_of_node(struct contexts *contexts, struct process *process, uint32_t place)
{
    const struct sample_node *nodes = BUFFER_ITEMS(&contexts->samples->nodes, struct sample_node);
    buffer_clear(&contexts->frames);
    for (; place > 0; place = nodes[place - 1].parent)
        if (nodes[place - 1].kind == SAMPLE_CODE)
            buffer_append(&contexts->frames, &nodes[place - 1].id, sizeof(uint32_t));
        else if (nodes[place - 1].kind == SAMPLE_REGION)
            break;
    process->failed |= contexts->frames.failed;
    uint32_t context = contexts->open;
    for (size_t i = BUFFER_COUNT(&contexts->frames, uint32_t); i-- > 0;)
        context = definitions_add(
            process->definitions, DEF_CONTEXT,
            &(struct context_row){context, NO_ID, BUFFER_ITEMS(&contexts->frames, uint32_t)[i]});
    return context;
}

static void write_sample(struct contexts *contexts, struct event_writer *writer,
                         struct timed_sample sample)
{
    struct process *process = writer->process;
    uint32_t context = context_of_node(contexts, process, sample.node);
    uint32_t local = context == NO_ID ? NO_ID : process_try_add(process, DEF_CONTEXT, context);
    if (local == NO_ID || process->definitions->failed)
        return;
    uint32_t timer =
        process_add(process, DEF_TIMER, &(struct timer_row){contexts->samples->period_ns});
    EMIT_AT(writer, sample.tick, NULL, CallingContextSample, local,
            unwind_distance(process, contexts->last, context), timer);
    contexts->last = context;
    contexts->first_tick = MIN_OF(contexts->first_tick, sample.tick);
}

/* Each event moves `last_tick` on, so a sample from before the thread's first one is left out. */
void contexts_catch_up(struct contexts *contexts, struct event_writer *writer, uint64_t tick)
{
    const struct gap gap = writer->process->log.gap;
    for (; contexts->next < contexts->end && contexts->next->tick < tick; contexts->next++) {
        struct timed_sample sample = *contexts->next;
        if (contexts->is_switched_off || sample.tick < contexts->last_tick ||
            (sample.tick > gap.from && sample.tick <= gap.to) ||
            sample.node > BUFFER_COUNT(&contexts->samples->nodes, struct sample_node))
            continue;
        write_sample(contexts, writer, sample);
        contexts->last_tick = sample.tick;
    }
    contexts->last_tick = MAX_OF(contexts->last_tick, MIN_OF(tick, writer->consumer.now.tick));
    contexts->is_switched_off = writer->consumer.now.is_switched_off;
}

void contexts_enter(struct contexts *contexts, struct event_writer *writer, uint32_t region)
{
    struct process *process = writer->process;
    struct context_row row = {contexts->open, id_mapping_get(&process->ids, DEF_REGION, region),
                              NO_ID};
    uint32_t context = definitions_add(process->definitions, DEF_CONTEXT, &row);
    writer->consumer.failed |= process->definitions->failed;
    EMIT_AT(writer, writer->consumer.now.tick, writer->attributes, CallingContextEnter,
            process_add(process, DEF_CONTEXT, &row), 2);
    contexts->last = contexts->open = context;
}

void contexts_leave(struct contexts *contexts, struct event_writer *writer)
{
    struct process *process = writer->process;
    if (writer->consumer.failed)
        return;
    struct context_row row = *(const struct context_row *)definitions_row(
        process->definitions, DEF_CONTEXT, contexts->open);
    EMIT_AT(writer, writer->consumer.now.tick, writer->attributes, CallingContextLeave,
            process_add(process, DEF_CONTEXT, &row));
    contexts->last = contexts->open = (uint32_t)row.parent;
}
