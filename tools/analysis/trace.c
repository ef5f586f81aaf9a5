#include "analysis/trace.h"

#include "common/support.h"

uint32_t trace_process_of(const struct trace *trace, uint32_t comm, uint32_t rank, uint32_t own)
{
    const struct id_list *group =
        (const void *)(uintptr_t)map_get(&trace->groups, map_get(&trace->comms, comm) - 1);
    if (!group)
        return NONE;
    if (group->type == OTF2_GROUP_TYPE_COMM_SELF)
        return own;
    if (rank >= group->count && !group->has_global_ranks)
        return NONE;
    uint64_t member = group->has_global_ranks ? rank : group->ids[rank];
    const struct id_list *all =
        (const void *)(uintptr_t)map_get(&trace->locations_of_paradigm, group->paradigm);
    if (group->type == OTF2_GROUP_TYPE_COMM_GROUP && all && member < all->count)
        member = all->ids[member];
    else if (group->type == OTF2_GROUP_TYPE_COMM_GROUP)
        return member < trace_count_processes(trace) ? (uint32_t)member : NONE;
    return (uint32_t)(map_get(&trace->location_ids, member) - 1);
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
