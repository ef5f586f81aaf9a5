#include "mpi/call.h"

#include "base/guard.h"
#include "journal/journal.h"

struct mpi_state mpi;
THREAD_LOCAL struct outer_call innermost_call;
_Atomic uint32_t call_regions[CALL_COUNT];

#define CALL_DESCRIPTION(name, role) {#name, role},
static const struct {
    const char *name;
    enum role role;
} descriptions[CALL_COUNT] = {MPI_CALLS(CALL_DESCRIPTION)};

uint32_t call_define_region(enum call_id id)
{
    struct region_description description = {PARADIGM_MPI, descriptions[id].role,
                                             descriptions[id].name, "MPI", 0};
    const struct region *region = NULL;
    if (region_define(&description, &region) != 0)
        return 0;
    atomic_store(&call_regions[id], region->id);
    return region->id;
}

void call_note_unrecorded(void)
{
    static atomic_bool noted;
    if (atomic_load_explicit(&noted, memory_order_relaxed) || atomic_exchange(&noted, true))
        return;
    struct guard guard;
    guard_enter_locked(&guard);
    JOURNAL_LOG(ENTRY_INCOMPLETE, INCOMPLETE_MPI);
    guard_leave(&guard);
}
