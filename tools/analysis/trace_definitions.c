#include "analysis/trace_definitions.h"

#include "base/text.h"
#include "common/support.h"
#include "folder/marks.h"
#include "journal/format.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* libotf2's callbacks pass every field, and each of ours needs only a few. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static const char *string_of(const struct trace *trace, OTF2_StringRef id)
{
    const char *text = (const char *)(uintptr_t)map_get(&trace->strings, id);
    return text ? text : "";
}

static OTF2_CallbackCode on_clock(void *data, uint64_t resolution, uint64_t offset, uint64_t length,
                                  uint64_t date)
{
    struct trace *trace = data;
    trace->ticks_per_second = resolution;
    trace->start = offset;
    trace->length = length;
    trace->date_ns = date;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef self, const char *text)
{
    remember(&((struct trace *)data)->strings, self, (uintptr_t)copy_of(text));
    return OTF2_CALLBACK_SUCCESS;
}

/* The region that stands for the program is never entered, so it is nobody's namesake. */
static void add_region(struct trace *trace, struct region region)
{
    uint32_t index = trace_count_regions(trace);
    uint64_t key = hash_text(region.name) + region.is_program;
    uint64_t first = map_get(&trace->region_names, key);
    region.namesake = index;
    if (first) {
        struct region *ring = &BUFFER_ITEMS(&trace->regions, struct region)[first - 1];
        region.namesake = ring->namesake;
        ring->namesake = index;
    } else {
        remember(&trace->region_names, key, (uint64_t)index + 1);
    }
    *PUSH(&trace->regions, struct region) = region;
}

static bool is_one_of(const char *name, const char *list)
{
    char item[32];
    while (text_next_item(&list, item, sizeof item))
        if (text_equal_nocase(name, item))
            return true;
    return false;
}

static void classify(const struct trace *trace, struct region *region, OTF2_Paradigm paradigm,
                     OTF2_RegionRole role)
{
    const char *name = region->name;
    bool is_artificial = role == OTF2_REGION_ROLE_ARTIFICIAL;
    region->is_program = paradigm == OTF2_PARADIGM_MEASUREMENT_SYSTEM;
    region->is_openmp = paradigm == OTF2_PARADIGM_OPENMP;
    region->is_openmp_barrier =
        region->is_openmp && !text_starts_with_nocase(name, "!$omp taskwait") &&
        (role == OTF2_REGION_ROLE_BARRIER || role == OTF2_REGION_ROLE_IMPLICIT_BARRIER);
    region->is_failed_polls = paradigm == OTF2_PARADIGM_MPI && is_artificial;
    region->is_throttled_calls = paradigm == OTF2_PARADIGM_COMPILER && is_artificial;
    region->is_file_call =
        role == OTF2_REGION_ROLE_FILE_IO || role == OTF2_REGION_ROLE_FILE_IO_METADATA;

    /* Some writers give MPI's calls no paradigm of their own. */
    region->is_mpi =
        paradigm == OTF2_PARADIGM_MPI || (text_starts_with_nocase(name, "MPI_") && !trace->is_ours);
    if (!region->is_mpi)
        return;
    region->is_probe = is_one_of(name, "MPI_Probe, MPI_Mprobe, MPI_Iprobe, MPI_Improbe");
    region->is_poll = is_one_of(name, "MPI_Test, MPI_Testany, MPI_Testall, MPI_Testsome, "
                                      "MPI_Iprobe, MPI_Improbe, MPI_Request_get_status");
    region->is_neighborhood = text_contains_nocase(name, "neighbor");
    region->starts_requests = is_one_of(name, "MPI_Start, MPI_Startall");
    region->starts_mpi = is_one_of(name, "MPI_Init, MPI_Init_thread");
    region->ends_mpi = is_one_of(name, "MPI_Finalize");
}

static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef self, OTF2_StringRef name,
                                   OTF2_StringRef canonical, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t first_line,
                                   uint32_t last_line)
{
    struct trace *trace = data;
    if (paradigm == OTF2_PARADIGM_SAMPLING && trace->samples_id)
        return OTF2_CALLBACK_SUCCESS;
    const char *text = string_of(trace, name);
    const char *path = paradigm == OTF2_PARADIGM_COMPILER ? string_of(trace, file) : "";
    const char *file_name = basename(path);
    uint64_t key = trace_function_key(text, file_name, first_line);
    if (!map_get(&trace->region_places, key)) {
        struct region region = {.name = text,
                                .written_name = text,
                                .file = file_name,
                                .line = first_line,
                                .source = first_line > 0 ? string_of(trace, file) : ""};
        classify(trace, &region, paradigm, role);
        add_region(trace, region);
        remember(&trace->region_places, key, trace_count_regions(trace));
    }
    remember(&trace->region_ids, self, map_get(&trace->region_places, key));
    if (paradigm == OTF2_PARADIGM_MEASUREMENT_SYSTEM && !trace->run.program[0])
        trace->run.program = text;
    if (paradigm == OTF2_PARADIGM_COMPILER)
        remember(&trace->functions, trace_function_key(text, path, first_line), 1);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_process(void *data, OTF2_LocationGroupRef self, OTF2_StringRef name,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node,
                                    OTF2_LocationGroupRef creator)
{
    struct trace *trace = data;
    if (type == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR && map_get(&trace->process_ids, creator)) {
        remember(&trace->process_ids, self, map_get(&trace->process_ids, creator));
        return OTF2_CALLBACK_SUCCESS;
    }
    *PUSH(&trace->processes, struct trace_process) =
        (struct trace_process){string_of(trace, name), node};
    remember(&trace->process_ids, self, trace_count_processes(trace));
    return OTF2_CALLBACK_SUCCESS;
}

/* `process` holds the group's id until all groups are known. */
static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef self, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef group)
{
    struct trace *trace = data;
    *PUSH(&trace->locations, struct location) = (struct location){
        self, string_of(trace, name), group, 0, events, type == OTF2_LOCATION_TYPE_METRIC};
    trace->event_count += events;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_node(void *data, OTF2_SystemTreeNodeRef self, OTF2_StringRef name,
                                 OTF2_StringRef kind, OTF2_SystemTreeNodeRef parent)
{
    struct trace *trace = data;
    remember(&trace->node_names, self, (uintptr_t)string_of(trace, name));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_fact(void *data, OTF2_LocationRef location, OTF2_StringRef name,
                                 OTF2_Type type, OTF2_AttributeValue value)
{
    struct trace *trace = data;
    const char *key = type == OTF2_TYPE_STRING ? string_of(trace, name) : "";
    const struct {
        const char *name;
        const char **text;
    } facts[] = {{FACT_JOB, &trace->run.job},
                 {FACT_CPU, &trace->run.cpu_model},
                 {FACT_MPI, &trace->run.mpi},
                 {FACT_BUILD_ID, &trace->run.build_id},
                 {FACT_THROTTLED_NS, &trace->run.throttled_ns},
                 {FACT_VISIT_NS, &trace->run.visit_ns}};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (strcmp(key, facts[i].name) == 0 && !(*facts[i].text)[0])
            *facts[i].text = string_of(trace, value.stringRef);
    if (strcmp(key, FACT_CORES) == 0)
        remember(&trace->cores_of_locations, location,
                 (uintptr_t)string_of(trace, value.stringRef));
    return OTF2_CALLBACK_SUCCESS;
}

static struct id_list *new_list(uint32_t count)
{
    struct id_list *list = allocate(1, sizeof *list + count * sizeof list->ids[0]);
    list->count = count;
    return list;
}

static OTF2_CallbackCode on_group(void *data, OTF2_GroupRef self, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t count, const uint64_t *members)
{
    struct trace *trace = data;
    struct id_list *group = new_list(count);
    group->type = type;
    group->paradigm = paradigm;
    group->has_global_ranks = flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS;
    for (uint32_t i = 0; i < count; i++)
        group->ids[i] = members[i];
    remember(&trace->groups, self, (uintptr_t)group);
    if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS)
        remember(&trace->locations_of_paradigm, paradigm, (uintptr_t)group);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_comm(void *data, OTF2_CommRef self, OTF2_StringRef name,
                                 OTF2_GroupRef group, OTF2_CommRef parent, OTF2_CommFlag flags)
{
    struct trace *trace = data;
    remember(&trace->comms, self, (uint64_t)group + 1);
    remember(&trace->comm_names, self, (uintptr_t)string_of(trace, name));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_window(void *data, OTF2_RmaWinRef self, OTF2_StringRef name,
                                   OTF2_CommRef comm, OTF2_RmaWinFlag flags)
{
    remember(&((struct trace *)data)->comms_of_windows, self, (uint64_t)comm + 1);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_parameter(void *data, OTF2_ParameterRef self, OTF2_StringRef name,
                                      OTF2_ParameterType type)
{
    struct trace *trace = data;
    struct trace_parameter parameter = {string_of(trace, name), type == OTF2_PARAMETER_TYPE_STRING};
    struct trace_parameter *kept =
        FIND_OR_ADD(&trace->parameters, &trace->parameter_names,
                    hash_text(parameter.name) + parameter.is_text, struct trace_parameter);
    *kept = parameter;
    remember(&trace->parameter_ids, self, (uint64_t)(kept - trace_parameters(trace)) + 1);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_member(void *data, OTF2_MetricMemberRef self, OTF2_StringRef name,
                                   OTF2_StringRef description, OTF2_MetricType type,
                                   OTF2_MetricMode mode, OTF2_Type value_type, OTF2_Base base,
                                   int64_t exponent, OTF2_StringRef unit)
{
    struct trace *trace = data;
    struct trace_counter counter = {string_of(trace, name), string_of(trace, unit),
                                    mode == OTF2_METRIC_ACCUMULATED_START,
                                    pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent)};
    uint64_t key = trace_counter_key(counter.name, counter.accumulates);
    if (!map_get(&trace->counter_names, key)) {
        *PUSH(&trace->counters, struct trace_counter) = counter;
        remember(&trace->counter_names, key, trace_count_counters(trace));
    }
    remember(&trace->member_ids, self, map_get(&trace->counter_names, key));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_class(void *data, OTF2_MetricRef self, uint8_t count,
                                  const OTF2_MetricMemberRef *members,
                                  OTF2_MetricOccurrence occurrence, OTF2_RecorderKind kind)
{
    struct trace *trace = data;
    struct id_list *class = new_list(count);
    class->is_synchronous = occurrence != OTF2_METRIC_ASYNCHRONOUS;
    for (uint32_t i = 0; i < count; i++)
        class->ids[i] = (uint32_t)(map_get(&trace->member_ids, members[i]) - 1);
    remember(&trace->classes, self, (uintptr_t) class);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_instance(void *data, OTF2_MetricRef self, OTF2_MetricRef class,
                                     OTF2_LocationRef recorder, OTF2_MetricScope scope,
                                     uint64_t scope_id)
{
    struct trace *trace = data;
    if (map_get(&trace->classes, class))
        remember(&trace->classes, self, map_get(&trace->classes, class));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_attribute(void *data, OTF2_AttributeRef self, OTF2_StringRef name,
                                      OTF2_StringRef description, OTF2_Type type)
{
    struct trace *trace = data;
    const struct {
        const char *name;
        uint32_t *id;
    } known[] = {{ATTRIBUTE_RESUMED, &trace->resumed_attribute},
                 {ATTRIBUTE_UNFINISHED, &trace->unfinished_attribute},
                 {ATTRIBUTE_CALLS, &trace->calls_attribute},
                 {ATTRIBUTE_FOLDED_CALLS, &trace->folded_calls_attribute},
                 {ATTRIBUTE_FOLDED_NS, &trace->folded_ns_attribute},
                 {ATTRIBUTE_CALL_SITE, &trace->site_attribute},
                 {ATTRIBUTE_MEETING, &trace->meeting_attribute},
                 {ATTRIBUTE_NEIGHBORS, &trace->neighbors_attribute},
                 {ATTRIBUTE_POLLED_NS, &trace->polled_attribute}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(string_of(trace, name), known[i].name) == 0)
            *known[i].id = self;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_context(void *data, OTF2_CallingContextRef self, OTF2_RegionRef region,
                                    OTF2_SourceCodeLocationRef place, OTF2_CallingContextRef parent)
{
    remember(&((struct trace *)data)->context_regions, self, (uint64_t)region + 1);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_file(void *data, OTF2_IoFileRef self, OTF2_StringRef name,
                                 OTF2_SystemTreeNodeRef scope)
{
    struct trace *trace = data;
    remember(&trace->paths_of_files, self, (uintptr_t)string_of(trace, name));
    return OTF2_CALLBACK_SUCCESS;
}

/* A handle with a parent carries out the parent's operations, which are counted already. */
static OTF2_CallbackCode on_handle(void *data, OTF2_IoHandleRef self, OTF2_StringRef name,
                                   OTF2_IoFileRef file, OTF2_IoParadigmRef paradigm,
                                   OTF2_IoHandleFlag flags, OTF2_CommRef comm,
                                   OTF2_IoHandleRef parent)
{
    struct trace *trace = data;
    if (parent == OTF2_UNDEFINED_IO_HANDLE && map_get(&trace->paths_of_files, file))
        remember(&trace->paths_of_handles, self, map_get(&trace->paths_of_files, file));
    return OTF2_CALLBACK_SUCCESS;
}
// NOLINTEND(misc-unused-parameters)

/* The line is a last resort, as it would keep diff from matching a function after an edit. */
static void tell_namesakes_apart(struct trace *trace)
{
    struct region *regions = BUFFER_ITEMS(&trace->regions, struct region);
    for (uint32_t index = 0; index < trace_count_regions(trace); index++) {
        struct region *region = &regions[index];
        if (region->namesake == index || !region->file[0])
            continue;
        bool shares_file = false;
        for (uint32_t other = region->namesake; other != index; other = regions[other].namesake)
            shares_file |= strcmp(regions[other].file, region->file) == 0;
        size_t size = strlen(region->name) + strlen(region->file) + 16;
        char *name = allocate(size, 1);
        text_format(name, size, "%s (%s", region->name, region->file);
        if (shares_file)
            text_append(name, size, ":%u", region->line);
        text_append(name, size, ")");
        region->name = name;
    }
}

/* A counting sort, which keeps each process's main thread first. */
static void order_locations(struct trace *trace)
{
    uint32_t count = trace_count_locations(trace);
    struct location *defined = BUFFER_ITEMS(&trace->locations, struct location);
    for (uint32_t i = 0; i < count; i++) {
        if (!map_get(&trace->process_ids, defined[i].process))
            on_process(trace, defined[i].process, OTF2_UNDEFINED_STRING, 0, 0, 0);
        defined[i].process = (uint32_t)map_get(&trace->process_ids, defined[i].process) - 1;
        remember(&trace->location_ids, defined[i].id, (uint64_t)defined[i].process + 1);
    }
    uint32_t *starts = allocate(trace_count_processes(trace) + 1, sizeof *starts);
    struct location *ordered = allocate(count, sizeof *ordered);
    for (uint32_t i = 0; i < count; i++)
        starts[defined[i].process + 1]++;
    for (uint32_t process = 0; process < trace_count_processes(trace); process++)
        starts[process + 1] += starts[process];
    for (uint32_t i = 0; i < count; i++)
        ordered[starts[defined[i].process]++] = defined[i];
    for (uint32_t i = 0; i < count; i++) {
        defined[i] = ordered[i];
        if (i > 0 && defined[i - 1].process == defined[i].process)
            defined[i].thread = defined[i - 1].thread + 1;
    }
    free(ordered);
    free(starts);
}

bool trace_read_definitions(struct trace *trace)
{
    OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(trace->reader);
    if (!definitions)
        return false;
    OTF2_GlobalDefReaderCallbacks *callbacks = must_have(OTF2_GlobalDefReaderCallbacks_New());
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_process);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(callbacks, on_node);
    OTF2_GlobalDefReaderCallbacks_SetLocationPropertyCallback(callbacks, on_fact);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_comm);
    OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(callbacks, on_window);
    OTF2_GlobalDefReaderCallbacks_SetParameterCallback(callbacks, on_parameter);
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(callbacks, on_member);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(callbacks, on_class);
    OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback(callbacks, on_instance);
    OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(callbacks, on_attribute);
    OTF2_GlobalDefReaderCallbacks_SetIoRegularFileCallback(callbacks, on_file);
    OTF2_GlobalDefReaderCallbacks_SetIoHandleCallback(callbacks, on_handle);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(callbacks, on_context);
    OTF2_Reader_RegisterGlobalDefCallbacks(trace->reader, definitions, callbacks, trace);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);

    /* No record is shorter than a byte, so a reader that loops runs into this bound. */
    char path[PATH_MAX + 8];
    text_format(path, sizeof path, "%s.def", trace->stem);
    uint64_t bound = file_size(path);
    uint64_t read = 0;
    bool whole = OTF2_Reader_ReadGlobalDefinitions(trace->reader, definitions, bound, &read) ==
                     OTF2_SUCCESS &&
                 read < bound;
    OTF2_Reader_CloseGlobalDefReader(trace->reader, definitions);
    order_locations(trace);
    tell_namesakes_apart(trace);
    return whole;
}
