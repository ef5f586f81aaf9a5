/* The callbacks of Kokkos Tools, which Kokkos looks up by name in the library that
 * KOKKOS_TOOLS_LIBS gives. Where Kokkos keeps a number for us until the end of something, that
 * number is the region.
 *
 * Kokkos's regions need not nest with the program's others, so each ends on its own. */
#include "adapters/kokkos/labels.h"
#include "host/copies.h"
#include "job/notice.h"
#include "papitrace_binding.h"

#include <errno.h>
#include <string.h>

struct memory_space {
    char name[64];
};

/* Kokkos does not say which pushed region or deep copy ends. */
struct open_regions {
    struct buffer regions; /* of uint32_t */
    size_t unlisted;       /* the innermost ones, for which memory has run out */
};

static THREAD_LOCAL struct open_regions pushed = {.regions.paged = true};
static atomic_bool is_declined;

static void on_thread_end(bool is_exiting)
{
    if (is_exiting)
        buffer_release(&pushed.regions);
}

__attribute__((constructor(101))) static void register_adapter(void)
{
    static struct adapter adapter = {.on_thread_end = on_thread_end};
    adapter_register(&adapter);
}

/* Kokkos::finalize often comes after MPI_Finalize, and its fences are no mistake of the user's. */
static bool is_recording(void)
{
    return !is_declined && !papitrace_is_finalized();
}

/* Returns the region, or 0 if it is not to be ended. */
static uint32_t begin(uint32_t region)
{
    return region && adapter_enter(region) ? region : 0;
}

static void end(uint64_t region)
{
    if (region)
        papitrace_region_leave_overlapping((uint32_t)region);
}

static void push(uint32_t region)
{
    int saved_errno = errno;
    uint32_t *top = pushed.unlisted ? NULL : BUFFER_PUSH(&pushed.regions, uint32_t);
    errno = saved_errno;
    if (top)
        *top = begin(region);
    else if (pushed.unlisted++ == 0)
        notice_once("some of Kokkos's regions are not recorded, because memory has run out");
}

static void pop(void)
{
    size_t count = BUFFER_COUNT(&pushed.regions, uint32_t);
    if (pushed.unlisted > 0) {
        pushed.unlisted--;
    } else if (count > 0) {
        end(BUFFER_ITEMS(&pushed.regions, uint32_t)[count - 1]);
        pushed.regions.size -= sizeof(uint32_t);
    } else if (is_recording() && adapter_is_following()) {
        notice_once("a Kokkos::Profiling::popRegion is ignored: this thread has no pushed region. "
                    "Pop on the thread that pushed");
    }
}

EXPORTED void kokkosp_init_library(int place, uint64_t version, uint32_t device_count,
                                   void *devices)
{
    (void)place, (void)version, (void)device_count, (void)devices;
    is_declined = copy_in_program() != NULL;
    if (is_declined)
        say("Kokkos is not traced in a program that holds libpapitrace.a. Link it with "
            "libpapitrace.so");
}

#define KERNEL_CALLBACKS(pattern)                                                                  \
    EXPORTED void kokkosp_begin_parallel_##pattern(const char *label, uint32_t device,             \
                                                   uint64_t *kernel)                               \
    {                                                                                              \
        (void)device;                                                                              \
        *kernel = is_declined ? 0 : begin(label_kernel_region(label));                             \
    }                                                                                              \
    EXPORTED void kokkosp_end_parallel_##pattern(uint64_t kernel)                                  \
    {                                                                                              \
        end(kernel);                                                                               \
    }

KERNEL_CALLBACKS(for)
KERNEL_CALLBACKS(reduce)
KERNEL_CALLBACKS(scan)

/* Kokkos fences around each kernel for a tool's sake, and reports those fences too. */
EXPORTED void kokkosp_begin_fence(const char *label, uint32_t device, uint64_t *fence)
{
    (void)device;
    bool is_wanted = is_recording() && !(label && strstr(label, "Kokkos Profile Tool Fence"));
    *fence = is_wanted ? begin(label_region(label, ROLE_FUNCTION)) : 0;
}

EXPORTED void kokkosp_end_fence(uint64_t fence)
{
    end(fence);
}

EXPORTED void kokkosp_push_profile_region(const char *label)
{
    push(is_declined ? 0 : label_region(label, ROLE_FUNCTION));
}

EXPORTED void kokkosp_pop_profile_region(void)
{
    pop();
}

EXPORTED void kokkosp_create_profile_section(const char *label, uint32_t *section)
{
    *section = is_declined ? 0 : label_region(label, ROLE_FUNCTION);
}

EXPORTED void kokkosp_start_profile_section(uint32_t section)
{
    begin(section);
}

EXPORTED void kokkosp_stop_profile_section(uint32_t section)
{
    end(section);
}

EXPORTED void kokkosp_profile_event(const char *label)
{
    if (!is_declined)
        end(begin(label_region(label, ROLE_FUNCTION)));
}

static uint32_t copy_region(const struct memory_space *from, const struct memory_space *to)
{
    char name[2 * sizeof from->name + 32];
    char *next = stpcpy(name, "Kokkos::deep_copy ");
    next = mempcpy(next, from->name, strnlen(from->name, sizeof from->name));
    next = stpcpy(next, " to ");
    next = mempcpy(next, to->name, strnlen(to->name, sizeof to->name));
    *next = '\0';
    return label_region(name, ROLE_FUNCTION);
}

EXPORTED void kokkosp_begin_deep_copy(struct memory_space to, const char *to_label,
                                      const void *to_address, struct memory_space from,
                                      const char *from_label, const void *from_address,
                                      uint64_t bytes)
{
    (void)to_address, (void)from_address;
    uint32_t region = is_recording() ? copy_region(&from, &to) : 0;
    push(region);
    if (!region || pushed.unlisted > 0)
        return;
    papitrace_parameter_string("from", from_label ? from_label : "");
    papitrace_parameter_string("to", to_label ? to_label : "");
    papitrace_parameter_int("bytes", (int64_t)bytes);
}

EXPORTED void kokkosp_end_deep_copy(void)
{
    pop();
}
