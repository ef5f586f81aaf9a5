/* Exports the functions of inner.def. Each is an indirect function, which the loader resolves to
 * the hidden one itself, so neither a module nor the library pays for the second name. */
#define IMPLEMENTS_ADAPTER_INTERFACE
#include "adapters/mpi_entry/call_sites.h"
#include "adapters/mpi_entry/loaded.h"
#include "adapters/mpi_entry/progress.h"
#include "base/files.h"
#include "base/map.h"
#include "base/text.h"
#include "host/copies.h"
#include "host/stacks.h"
#include "job/notice.h"
#include "job/settings.h"
#include "record/adapter.h"

#define FUNCTION(name)                                                                             \
    __attribute__((used)) static __typeof__(&(name)) find_##name(void)                             \
    {                                                                                              \
        return name;                                                                               \
    }                                                                                              \
    EXPORTED __typeof__(name) papitrace_inner_##name __attribute__((ifunc("find_" #name)));
#define DATA(name)
#include "adapters/mpi_entry/inner.def"
