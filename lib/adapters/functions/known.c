#include "adapters/functions/known.h"

#include "record/adapter.h"
#include "symbols/machine_code.h"
#include "symbols/modules.h"

struct address_map known_functions;

_Static_assert(REGION_ID_MAX < 1 << 21, "a region's id fits union known_function");

/* Clang also instruments the bodies that it moves out of OpenMP constructs. */
static union known_function define(uintptr_t address)
{
    struct module *module = module_at(address, &known_functions);
    struct code_place place = binary_function_at(&module->binary, address - module->bias);
    struct region_description description = {.paradigm = PARADIGM_FUNCTION,
                                             .role = ROLE_FUNCTION,
                                             .name = place.function,
                                             .file = place.file,
                                             .line = place.line,
                                             .symbol =
                                                 place.symbol ? place.symbol : place.function};
    union known_function known = {0};
    known.is_known = true;
    known.region = (place.is_outlined ? 0 : adapter_define_region(&description)) & REGION_ID_MAX;
    known.size = MIN_OF(place.size, (uint64_t)ENTRY_OFFSET_MAX) & ENTRY_OFFSET_MAX;
    return known;
}

static uint64_t top_slot_from_prologue(struct hook_call call)
{
    struct module *module = module_at(call.function, &known_functions);
    uint64_t size = machine_code_stack_taken(&module->binary.file, call.function - module->bias,
                                             call.site - module->bias);
    return size ? MIN_OF(size / sizeof(uintptr_t) - 1, (uint64_t)TOP_SLOT_MAX) : 0;
}

static uint64_t find_top_slot(struct hook_call call)
{
    if (!FRAMES_START_WITH_RETURN_ADDRESS)
        return top_slot_from_prologue(call);

    /* The function has called the hook, so its return address must be somewhere in its frame. */
    for (uint64_t slot = 0; slot <= TOP_SLOT_MAX; slot++)
        if (is_top_of_frame(call.stack + slot * sizeof(uintptr_t), call.caller))
            return slot;
    return 0;
}

struct lesson {
    struct hook_call call;
    union known_function known;
};

static void learn(void *opaque)
{
    struct lesson *lesson = opaque;
    struct hook_call call = lesson->call;
    union known_function known = known_function_at(call.function);
    if (!known.is_known)
        known = define(call.function);
    if (has_more_to_learn(known, &call)) {
        known.entry = (call.site - call.function) & ENTRY_OFFSET_MAX;
        known.top_slot = find_top_slot(call) & TOP_SLOT_MAX;
    }
    address_map_put(&known_functions, call.function, known.bits);
    lesson->known = known;
}

union known_function known_function_learn(struct hook_call call)
{
    struct lesson lesson = {.call = call};
    modules_call_locked(learn, &lesson);
    return lesson.known;
}
