#include "replay/lookup.h"

#include "journal/members.h"

static struct cursor fields_of(const struct process_log *log, enum entry_kind kind, uint64_t id)
{
    const struct cursor *fields = BUFFER_ITEMS(&log->fields[kind], struct cursor);
    return id < BUFFER_COUNT(&log->fields[kind], struct cursor) && fields[id].next
               ? fields[id]
               : cursor_over(NULL, 0);
}

struct region_facts lookup_region(const struct process_log *log, uint64_t id)
{
    struct cursor fields = fields_of(log, ENTRY_REGION, id);
    struct region_facts region = {.paradigm = cursor_number(&fields)};
    region.role = cursor_number(&fields);
    region.name = cursor_text(&fields);
    region.name = fields.failed ? "?" : region.name;
    return region;
}

struct counter_facts lookup_counter(const struct process_log *log, uint64_t id)
{
    struct cursor fields = fields_of(log, ENTRY_COUNTER, id);
    struct counter_facts counter = {.name = cursor_text(&fields)};
    cursor_text(&fields);   /* its description */
    cursor_text(&fields);   /* its unit */
    cursor_number(&fields); /* its source */
    counter.flags = cursor_number(&fields);
    return counter;
}

struct comm_facts lookup_comm(const struct process_log *log, uint64_t id)
{
    struct cursor fields = fields_of(log, ENTRY_COMM, id);
    struct comm_facts comm = {.key = cursor_number(&fields)};
    struct cursor group = fields_of(log, ENTRY_GROUP, cursor_number(&fields));
    comm.members = cursor_bytes(&group);
    cursor_number(&fields); /* its parent */
    comm.name = cursor_text(&fields);
    comm.name_priority = cursor_number(&fields);
    comm.is_known = !fields.failed && !group.failed;
    return comm;
}

struct comm_facts lookup_window(const struct process_log *log, uint64_t id)
{
    struct cursor fields = fields_of(log, ENTRY_RMA_WINDOW, id);
    uint64_t key = cursor_number(&fields);
    struct comm_facts comm = lookup_comm(log, cursor_number(&fields));
    comm.key = key;
    comm.is_known &= !fields.failed;
    return comm;
}

const char *lookup_path(const struct process_log *log, uint64_t handle)
{
    struct cursor fields = fields_of(log, ENTRY_DESCRIPTOR, handle);
    if (cursor_left(&fields) == 0) {
        struct cursor of_mpi = fields_of(log, ENTRY_FILE_HANDLE, handle);
        cursor_number(&of_mpi); /* its key */
        cursor_number(&of_mpi); /* its communicator */
        uint64_t file = cursor_number(&of_mpi);
        fields = of_mpi.failed ? fields : fields_of(log, ENTRY_FILE, file);
    }
    const char *path = cursor_text(&fields);
    return fields.failed ? OTHER_FILES : path;
}

uint64_t comm_size(const struct comm_facts *comm)
{
    return MAX_OF(members_count(comm->members), UINT64_C(1));
}

uint32_t comm_world_rank(const struct comm_facts *comm, uint64_t member, uint32_t own_rank)
{
    if (!comm->is_known)
        return NO_RANK;
    if (cursor_left(&comm->members) == 0)
        return own_rank;
    return (uint32_t)MIN_OF(members_at(comm->members, member), (uint64_t)NO_RANK);
}
