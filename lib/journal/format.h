/* The journal's layout on disk, which doc/journal.md specifies. No number here may ever change.
 * The kinds of record are in records.def, and the paradigms in paradigms.h. */
#ifndef PAPITRACE_JOURNAL_FORMAT_H
#define PAPITRACE_JOURNAL_FORMAT_H

#include <stdatomic.h>
#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the journal is little-endian"
#endif

#define JOURNAL_VERSION 2U

#define LOG_FILE "log"
#define STREAM_PREFIX "stream-"
#define WINDOW_PREFIX "window-"
#define SAMPLES_PREFIX "samples-"
#define WINDOW_COPIES_FILE "window-copies"
#define WINDOW_POINTER_FILE "local-windows"
#define LOCAL_WINDOWS_PREFIX "papitrace-windows-"

#define LOG_MAGIC UINT64_C(0x474f4c5449504150)    /* "PAPITLOG" */
#define WINDOW_MAGIC UINT64_C(0x4e49575449504150) /* "PAPITWIN" */
#define BLOCK_MAGIC UINT32_C(0x4b4c4250)          /* "PBLK" */
#define CHECKPOINT_MAGIC UINT32_C(0x504b4350)     /* "PCKP" */

struct log_header {
    uint64_t magic;
    uint32_t version;
    uint32_t version_inverted; /* tells damage from a newer version */
};

struct entry_header {
    uint32_t length;
    uint32_t checksum;
};

struct block_header {
    uint32_t magic;
    uint32_t length; /* of the records after this header */
    uint64_t offset; /* of this header in the stream */
    uint64_t checksum;
};

enum tally {
    TALLY_INTERRUPTED, /* calls that interrupted the tracer on its own thread */
    TALLY_AFTER_STOP,  /* regions begun after the journal had run out of room */
    TALLY_COUNT
};

#define NO_THREAD UINT32_MAX
#define AWAITED_IN_OTHER_COMM (UINT32_C(1) << 31)

enum awaited_kind {
    AWAITS_RECEIVE,
    AWAITS_SEND,
    AWAITS_COLLECTIVE,
    AWAITS_POSTED_COLLECTIVE,
    AWAITS_OTHER /* a request that may complete without any other rank, such as one on a file */
};

/* Something that the current MPI call waits for. */
struct awaited {
    uint32_t comm;
    uint32_t peer; /* its rank in the communicator plus 1, or 0 for any */
    uint32_t tag;  /* plus 1, or 0 for any */
    uint8_t kind;
    uint8_t is_posted; /* an earlier call has started it */
    uint8_t suffices;  /* the call returns as soon as this one is done */
    uint8_t unused;
};

enum {
    AWAITED_MAX = 64
};

struct window_header {
    uint64_t magic;
    uint32_t version;
    _Atomic uint32_t thread;
    _Atomic uint64_t spilled;
    _Atomic uint64_t committed;
    _Atomic uint64_t tallies[TALLY_COUNT];
    uint64_t awaited_peer; /* all that version 1 says of a wait: the rank plus 1, or 0 */

    /* These are all 0 in version 1, whose block begins where `awaited` does. */
    uint32_t data_offset;
    uint32_t awaited_count; /* may be more than the list holds */
    uint64_t awaited_at;    /* the list is valid while this equals `committed` */
    uint32_t number, size;
    uint64_t copy_sequence, copy_checksum;
    uint64_t unused[4];
    struct awaited awaited[AWAITED_MAX];
};

/* Where a stream is kept once its blocks are recycled. `head_end` is both a stream offset and a
 * position in the file; the ring follows it, and holds the offset `base` at its start. */
struct ring_layout {
    uint64_t head_end, head_tick;
    uint64_t base, size; /* the size is 0 while the stream has no ring */
    uint64_t slots_at, slot_size;
};

enum {
    WINDOW_DATA_OFFSET = sizeof(struct window_header),
    FIRST_WINDOW_DATA_OFFSET = 128,
    SMALLEST_WINDOW_SIZE = 16 * 1024,
    CHECKPOINT_SLOTS = 2,
    BLOCK_SIZE_MAX = 16 << 20,
    REGION_ID_MAX = (1 << 21) - 1,
    COUNTERS_PER_SET_MAX = 64,
    BLOCK_START_REGIONS_MAX = 128,
    CLOCK_RATE_SHIFT = 32 /* the fraction bits of a rate in nanoseconds a tick */
};

enum entry_kind {
    ENTRY_PROCESS = 1,
    ENTRY_RANK = 2,
    ENTRY_SETTING = 3,
    ENTRY_CLOCK_POINT = 4,
    ENTRY_CLOCK_SYNC = 5,
    ENTRY_NOTICE = 6,
    ENTRY_END = 7,
    ENTRY_THREAD = 8,
    ENTRY_THREAD_FLAGS = 9,
    ENTRY_THREAD_END = 10,
    ENTRY_REGION = 11,
    ENTRY_COUNTER = 12,
    ENTRY_COUNTER_SET = 13,
    ENTRY_GROUP = 14,
    ENTRY_COMM = 15,
    ENTRY_INCOMPLETE = 16,
    ENTRY_RMA_WINDOW = 17,
    ENTRY_FILE = 18,
    ENTRY_FILE_HANDLE = 19,
    ENTRY_TEAM = 20,
    ENTRY_FORMULA = 21,
    ENTRY_ROOT = 22,
    ENTRY_FACT = 23,
    ENTRY_RING = 24,
    ENTRY_MEMORY = 25,
    ENTRY_SAMPLES = 26,
    ENTRY_DESCRIPTOR = 27, /* defines a file handle, as ENTRY_FILE_HANDLE does for MPI */
    ENTRY_LIMIT
};

/* A node of the tree of samples. In the journal, code has the number of its binary added. */
enum sample_kind {
    SAMPLE_REGION,
    SAMPLE_CUT, /* stands for callers that are not known */
    SAMPLE_OFF_CPU,
    SAMPLE_IN_KERNEL,
    SAMPLE_UNSEEN, /* time on a CPU while the thread had no ring, or that was full */
    SAMPLE_CODE
};

enum {
    SAMPLE_FILES = 2,
    FIRST_THREAD_WITHOUT_STREAM = 1 << 20
};

/* What an ENTRY_FACT can tell. The archive passes these names on, as properties of locations. */
#define FACT_JOB "papitrace::job"
#define FACT_CPU "papitrace::cpu_model"
#define FACT_MPI "papitrace::mpi"
#define FACT_BUILD_ID "papitrace::build_id"
#define FACT_THROTTLED_NS "papitrace::throttled_ns"
#define FACT_VISIT_NS "papitrace::visit_ns" /* what recording one visit costs */
#define FACT_CPUS "papitrace::cpus"         /* that the thread may run on */
#define FACT_CORES "papitrace::cores"       /* the same, each named by the first CPU of its core */

/* Marks a collective's root field as the number by which an ENTRY_ROOT, of any rank, names it. */
#define ROOT_IS_IN_LOG UINT32_C(0x80000000)

/* An Enter or Leave usually fits one 32-bit word, if no counter but a clock has changed. */
enum {
    SHORT_RECORD = 1,
    SHORT_RECORD_LEAVES = 2,
    SHORT_REGION_SHIFT = 2,
    SHORT_REGION_BITS = 14,
    SHORT_DELTA_SHIFT = 16,
    SHORT_DELTA_BITS = 16,
    RECORD_HEADER_SIZE = 3
};

enum thread_flag {
    THREAD_CHANGES_COUNTERS = 1,
    THREAD_DISCARDS = 2,
    THREAD_NESTS_IN_COLLECTIVES = 4,
    THREAD_IS_SHARED = 8, /* threads that came later went on with its stream */
};

enum counter_flag {
    COUNTER_INSTANT = 1,
    COUNTER_DOUBLE = 2,
    COUNTER_ESTIMATE = 4,
};

enum incomplete_flag {
    INCOMPLETE_MPI = 1,
    INCOMPLETE_TEAMS = 2,
    INCOMPLETE_LOCKS = 4,
};

enum io_flag {
    IO_READ = 0,
    IO_WRITE = 1,
    IO_FLUSH = 2,
    IO_NONBLOCKING = 4,
    IO_COLLECTIVE = 8,
};

/* What a call does to a file. The first three equal the flags above. */
enum file_action {
    ACTION_READ,
    ACTION_WRITE,
    ACTION_FLUSH,
    ACTION_SEEK,
    ACTION_OPEN,
    ACTION_CLOSE,
    ACTION_COUNT
};

/* Through which a file was opened. The archive's I/O paradigms have the same numbers. */
enum file_interface {
    INTERFACE_MPI,
    INTERFACE_POSIX,
    INTERFACE_STDIO,
    INTERFACE_COUNT
};

/* The id of a thread's POSIX and stdio transfers, of which it has one under way at most. */
static inline uint64_t file_operation_of_thread(uint32_t thread)
{
    return (uint64_t)thread + 1;
}

/* Stands in for the path of the files that a limit has merged. */
#define OTHER_FILES "(other files)"

enum open_flag {
    OPEN_READ = 1,
    OPEN_WRITE = 2,
    OPEN_CREATE = 4,
    OPEN_EXCLUSIVE = 8,
    OPEN_UNIQUE = 16,
    OPEN_SEQUENTIAL = 32,
    OPEN_APPEND = 64,
    OPEN_DELETE_ON_CLOSE = 128,
    OPEN_TRUNCATE = 256,
};

/* The remaining numbers are OTF2's own, which lets the archive pass them through. */
enum role {
    ROLE_FUNCTION = 1,
    ROLE_WRAPPER = 2,
    ROLE_LOOP = 3,
    ROLE_PHASE = 4, /* "code", which the archive flags as a phase */
    ROLE_PARALLEL = 5,
    ROLE_SECTIONS = 6,
    ROLE_WORKSHARE = 8,
    ROLE_SINGLE = 9,
    ROLE_MASTER = 11,
    ROLE_CRITICAL = 12,
    ROLE_CRITICAL_BLOCK = 13,
    ROLE_ATOMIC = 14,
    ROLE_BARRIER = 15,
    ROLE_IMPLICIT_BARRIER = 16,
    ROLE_ORDERED = 18,
    ROLE_ORDERED_BLOCK = 19,
    ROLE_TASK = 20,
    ROLE_TASK_WAIT = 22,
    ROLE_ONE_TO_ALL = 23,
    ROLE_ALL_TO_ONE = 24,
    ROLE_ALL_TO_ALL = 25,
    ROLE_OTHER_COLLECTIVE = 26,
    ROLE_FILE_IO = 27,
    ROLE_POINT_TO_POINT = 28,
    ROLE_RMA = 29,
    ROLE_ARTIFICIAL = 31,
    ROLE_UNTIED_TASK = 34,
    ROLE_FILE_METADATA = 38,
};

enum counter_source {
    SOURCE_OTHER = 0,
    SOURCE_PAPI = 1,
    SOURCE_RUSAGE = 2,
    SOURCE_USER = 3,
};

enum collective {
    COLLECTIVE_BARRIER = 0,
    COLLECTIVE_BCAST = 1,
    COLLECTIVE_GATHER = 2,
    COLLECTIVE_GATHERV = 3,
    COLLECTIVE_SCATTER = 4,
    COLLECTIVE_SCATTERV = 5,
    COLLECTIVE_ALLGATHER = 6,
    COLLECTIVE_ALLGATHERV = 7,
    COLLECTIVE_ALLTOALL = 8,
    COLLECTIVE_ALLTOALLV = 9,
    COLLECTIVE_ALLTOALLW = 10,
    COLLECTIVE_ALLREDUCE = 11,
    COLLECTIVE_REDUCE = 12,
    COLLECTIVE_REDUCE_SCATTER = 13,
    COLLECTIVE_SCAN = 14,
    COLLECTIVE_EXSCAN = 15,
    COLLECTIVE_REDUCE_SCATTER_BLOCK = 16,
};

enum atomic_operation {
    ATOMIC_ACCUMULATE = 0,
    ATOMIC_COMPARE_AND_SWAP = 3,
    ATOMIC_FETCH_AND_ACCUMULATE = 7,
};

#endif
