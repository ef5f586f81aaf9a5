/* What the tools know about an OTF2 archive from any writer, before they read its events.
 * Regions, counters, locations and processes are numbered from 0, whatever ids the archive uses. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_TRACE_H
#define PAPITRACE_TOOLS_ANALYSIS_TRACE_H

#include "base/buffer.h"
#include "base/map.h"

#include <limits.h>
#include <otf2/otf2.h>
#include <string.h>

#define NONE UINT32_MAX

/* Regions and counters that share a name are one, except for functions from different places. */
struct region {
    const char *name; /* unique, as in "init (mesh.c)" */
    const char *written_name;
    const char *file; /* without its folder */
    uint32_t line;
    const char *source; /* of any kind of region, where `file` is only a function's; or "" */
    uint32_t namesake;  /* the next in the ring of those with the same written name */
    bool is_program;    /* stands for the whole, and is never entered */
    bool is_mpi;
    bool is_openmp;
    bool is_openmp_barrier;
    bool is_probe;        /* looks for a message that a later call receives */
    bool is_poll;         /* returns at once, whether it finds something or not */
    bool is_neighborhood; /* a collective among neighbours */
    bool starts_requests; /* persistent ones */
    bool starts_mpi, ends_mpi;
    bool is_failed_polls;    /* stands for calls that were only counted */
    bool is_throttled_calls; /* likewise */
    bool is_file_call;
};

static inline bool region_is_start_or_end(const struct region *region)
{
    return region->starts_mpi || region->ends_mpi;
}

struct trace_parameter {
    const char *name;
    bool is_text;
};

struct trace_counter {
    const char *name;
    const char *unit;
    bool accumulates; /* else each value is a reading */
    double scale;     /* from a stored value to the unit */
};

struct location {
    uint64_t id;
    const char *name;
    uint32_t process;
    uint32_t thread; /* its place among the process's locations */
    uint64_t event_count;
    bool is_meter; /* has only metrics, and is no thread */
};

struct trace_process {
    const char *name;
    uint32_t node; /* the archive's id of its host */
};

/* The circumstances of a run, as its first rank saw them. Each is "" if the trace does not say. */
struct run_facts {
    const char *program, *job, *cpu_model, *mpi, *build_id, *visit_ns, *throttled_ns;
};

struct trace {
    char anchor[PATH_MAX];
    char stem[PATH_MAX]; /* the anchor without .otf2 */
    OTF2_Reader *reader; /* of the anchor and the global definitions */
    const char *description;
    uint64_t ticks_per_second, start, length;
    uint64_t date_ns; /* of `start`, or OTF2_UNDEFINED_TIMESTAMP */
    uint64_t event_count;
    struct run_facts run;
    bool is_ours;                                         /* papitrace wrote it */
    bool is_cut_short, lacks_events, lacks_communication; /* by its own account */
    uint64_t profile_id;                                  /* 0 if it has no profile */
    uint64_t samples_id;       /* the same number, if that file has samples */
    uint64_t gap_from, gap_to; /* the ticks that its timeline leaves out, or both 0 */

    struct buffer regions;    /* of struct region */
    struct buffer counters;   /* of struct trace_counter */
    struct buffer locations;  /* of struct location, by process and then as defined */
    struct buffer processes;  /* of struct trace_process; the index is the rank */
    struct buffer parameters; /* of struct trace_parameter */
    struct buffer notices;    /* of char *: what the tracer could not record */
    struct buffer status;     /* of char *: where a job that died was, and why */
    struct buffer formulas;   /* of char *, as NAME=FORMULA */

    /* From the archive's ids. Each value is an index plus one, or a pointer. */
    struct map strings, region_ids, member_ids, classes, groups, comms, process_ids, location_ids;
    struct map region_places, region_names, counter_names;
    struct map functions; /* papitrace defines one when it first runs, even if it is left out */
    struct map context_regions; /* from a calling context to the id of its region */
    uint32_t resumed_attribute, calls_attribute, site_attribute;
    uint32_t folded_calls_attribute, folded_ns_attribute;
    uint32_t unfinished_attribute, meeting_attribute, neighbors_attribute, polled_attribute;
    struct map parameter_ids, parameter_names, comm_names, comms_of_windows;
    struct map paths_of_files, paths_of_handles;
    struct map locations_of_paradigm;
    struct map node_names, cores_of_locations; /* the second in the kernel's notation */
};

/* The members of a group, or of a metric class. */
struct id_list {
    OTF2_GroupType type;
    OTF2_Paradigm paradigm;
    bool is_synchronous;
    bool has_global_ranks; /* events name its members as the world does */
    uint32_t count;
    uint64_t ids[];
};

/* Both may give NULL. */
const struct id_list *trace_group(const struct trace *trace, uint32_t group);
const struct id_list *trace_group_of_comm(const struct trace *trace, uint32_t comm);

/* The process that a rank of a group or of a communicator names, or NONE. */
uint32_t trace_process_in(const struct trace *trace, const struct id_list *group, uint32_t rank,
                          uint32_t own);
uint32_t trace_process_of(const struct trace *trace, uint32_t comm, uint32_t rank, uint32_t own);

/* The process of the member in that place. Unlike a rank, it never counts as the world does. */
uint32_t trace_member_of(const struct trace *trace, const struct id_list *group, uint32_t place);

struct comm_name {
    char text[160];
};
struct comm_name trace_comm_name(const struct trace *trace, uint32_t comm);

/* The names of the hosts, as const char *, in the order of their first ranks. */
struct buffer trace_hosts(const struct trace *trace);
const char *trace_host_of(const struct trace *trace, uint32_t process);

static inline uint64_t trace_function_key(const char *name, const char *file, uint32_t line)
{
    return hash_mix(hash_text(name), hash_text(file) + (file[0] ? line : 0) + 1);
}

static inline uint64_t trace_counter_key(const char *name, bool accumulates)
{
    return hash_text(name) + accumulates;
}

#define TRACE_ITEMS(name, type)                                                                    \
    static inline const struct type *trace_##name(const struct trace *trace)                       \
    {                                                                                              \
        return BUFFER_ITEMS(&trace->name, struct type);                                            \
    }                                                                                              \
    static inline uint32_t trace_count_##name(const struct trace *trace)                           \
    {                                                                                              \
        return (uint32_t)BUFFER_COUNT(&trace->name, struct type);                                  \
    }
TRACE_ITEMS(regions, region)
TRACE_ITEMS(counters, trace_counter)
TRACE_ITEMS(locations, location)
TRACE_ITEMS(processes, trace_process)
TRACE_ITEMS(parameters, trace_parameter)

static inline double trace_seconds(const struct trace *trace, double ticks)
{
    return ticks / (double)trace->ticks_per_second;
}

static inline uint64_t trace_ticks_of_ns(const struct trace *trace, uint64_t ns)
{
    double ticks = (double)ns * (double)trace->ticks_per_second / 1e9;
    return (uint64_t)(ticks < 0x1p62 ? ticks : 0x1p62);
}

static inline uint32_t trace_rank_at(const struct trace *trace, uint32_t location)
{
    return trace_locations(trace)[location].process;
}

/* As --from and --to count them. */
static inline double trace_seconds_at(const struct trace *trace, uint64_t time)
{
    return trace_seconds(trace, (double)(int64_t)(time - trace->start));
}

#endif
