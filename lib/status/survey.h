/* Where every thread of a job is, and what it waits for. Each process adds its own part, in world
 * ranks and keys that all share, and a crew gathers them on its first member. */
#ifndef PAPITRACE_STATUS_SURVEY_H
#define PAPITRACE_STATUS_SURVEY_H

#include "job/crew.h"
#include "profile/whole.h"
#include "replay/lookup.h"

struct standing {
    uint32_t rank, thread;
    uint32_t wait_count; /* its waits follow those of the standing before */
    uint32_t unlisted;   /* further ones that its window had no room for */
    bool has_ended;      /* its process has */
    bool is_running;
    bool is_settled; /* it has been waiting for long enough that this is no passing moment */
    double entered;  /* seconds into its process's run */
    double seconds;  /* since then. For a dead process, that is the least */
    char call[64];   /* the MPI call that it is in or polls with, or "" */
    char place[704]; /* as in "solve > MPI_Recv", or "" outside any region */
    char peer[48];   /* as in " from 0", if the call names one */
};

struct pending {
    uint64_t comm_key;
    uint32_t peer; /* a world rank, or NO_RANK for any */
    uint32_t tag;  /* plus 1, or 0 for any */
    enum awaited_kind kind;
    bool is_posted, suffices;

    /* The diagnosis fills these in. */
    bool is_met;        /* its partner has done its part */
    uint32_t gathering; /* for a collective */
};

/* The messages of one bucket of tags that were sent and not received. */
struct flow {
    uint64_t comm_key;
    uint32_t from, to, bucket;
    struct tag_sums under_way;
};

struct known_comm {
    uint64_t key, name_priority;
    size_t members_at, members_size; /* its runs, in the survey's `members` */
    char name[128];
};

struct survey {
    struct buffer standings; /* in the order of their ranks */
    struct buffer waits;     /* of struct pending */
    struct buffer flows;
    struct map flow_positions;
    struct buffer comms;
    struct map comm_positions;
    struct buffer members;
    struct map collectives_started; /* by survey_member_key */
    bool is_running;                /* some process is */
    bool failed;
};

/* How long a running process whose log has just been opened must have been in its call, to count as
 * settled. That reaches back before the survey began, so all such were waiting at one moment. */
static inline double survey_least_seconds(uint64_t began_ns)
{
    return 0.25 + (double)(clock_monotonic_ns() - began_ns) / 1e9;
}

void survey_add_thread(struct survey *survey, uint32_t rank, const struct whole_profile *profile,
                       double least_seconds);

void survey_add_flow(struct survey *survey, struct flow flow);

/* Collective. */
void survey_gather(struct survey *survey, const struct crew *crew);
void survey_release(struct survey *survey);

/* NULL if it is not known. */
const struct known_comm *survey_comm(const struct survey *survey, uint64_t key);
struct cursor survey_members(const struct survey *survey, uint64_t comm_key);

static inline uint64_t survey_member_key(uint64_t comm_key, uint32_t rank)
{
    return hash_mix(hash_mix(1, comm_key), rank);
}

static inline bool survey_shows_death(const struct survey *survey, const struct standing *standing)
{
    return survey->is_running && !standing->is_running && !standing->has_ended;
}

static inline size_t survey_count(const struct survey *survey)
{
    return BUFFER_COUNT(&survey->standings, struct standing);
}

static inline const struct standing *survey_standing(const struct survey *survey, size_t index)
{
    return &BUFFER_ITEMS(&survey->standings, struct standing)[index];
}

#endif
