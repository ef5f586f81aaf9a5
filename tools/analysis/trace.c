#include "analysis/trace.h"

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
