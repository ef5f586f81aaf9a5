#include "analysis/trace.h"

#include "base/text.h"
#include "common/support.h"

const struct id_list *trace_group(const struct trace *trace, uint32_t group)
{
    return (const void *)(uintptr_t)map_get(&trace->groups, group);
}

const struct id_list *trace_group_of_comm(const struct trace *trace, uint32_t comm)
{
    return trace_group(trace, (uint32_t)map_get(&trace->comms, comm) - 1);
}

static uint32_t process_named(const struct trace *trace, const struct id_list *group,
                              uint64_t member)
{
    const struct id_list *all =
        (const void *)(uintptr_t)map_get(&trace->locations_of_paradigm, group->paradigm);
    if (group->type == OTF2_GROUP_TYPE_COMM_GROUP && all && member < all->count)
        member = all->ids[member];
    else if (group->type == OTF2_GROUP_TYPE_COMM_GROUP)
        return member < trace_count_processes(trace) ? (uint32_t)member : NONE;
    return (uint32_t)(map_get(&trace->location_ids, member) - 1);
}

uint32_t trace_member_of(const struct trace *trace, const struct id_list *group, uint32_t place)
{
    return place < group->count ? process_named(trace, group, group->ids[place]) : NONE;
}

uint32_t trace_process_in(const struct trace *trace, const struct id_list *group, uint32_t rank,
                          uint32_t own)
{
    if (!group)
        return NONE;
    if (group->type == OTF2_GROUP_TYPE_COMM_SELF)
        return own;
    return group->has_global_ranks ? process_named(trace, group, rank)
                                   : trace_member_of(trace, group, rank);
}

uint32_t trace_process_of(const struct trace *trace, uint32_t comm, uint32_t rank, uint32_t own)
{
    return trace_process_in(trace, trace_group_of_comm(trace, comm), rank, own);
}

struct comm_name trace_comm_name(const struct trace *trace, uint32_t comm)
{
    const char *given = (const char *)(uintptr_t)map_get(&trace->comm_names, comm);
    struct comm_name name;
    if (given && given[0])
        text_format(name.text, sizeof name.text, "%s", given);
    else
        text_format(name.text, sizeof name.text, "Comm %u", comm);
    return name;
}

const char *trace_host_of(const struct trace *trace, uint32_t process)
{
    const char *name =
        (const char *)(uintptr_t)map_get(&trace->node_names, trace_processes(trace)[process].node);
    return name ? name : "unknown";
}

struct buffer trace_hosts(const struct trace *trace)
{
    struct buffer hosts = {0};
    struct map positions = {0};
    for (uint32_t process = 0; process < trace_count_processes(trace); process++)
        *FIND_OR_ADD(&hosts, &positions, trace_processes(trace)[process].node, const char *) =
            trace_host_of(trace, process);
    map_release(&positions);
    return hosts;
}
