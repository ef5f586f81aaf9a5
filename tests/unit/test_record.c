/* Records through the public and the adapters' interface, and replays the journal that is left. */
#include "suites.h"
#include "transcript.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "papitrace.h"
#include "record/adapter.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    REGIONS = 5,
    STEPS = 400
};

static char folder[] = "record-test-XXXXXX";
static struct transcript transcript;

static void begin_trace(const char *events)
{
    ck_assert_ptr_nonnull(mkdtemp(folder));
    const char *const settings[][2] = {
        {"OUTPUT", folder}, {"FINISH", "later"}, {"EVENTS", events}, {"QUIET", "on"}};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        ck_assert_int_eq(papitrace_set(settings[i][0], settings[i][1]), PAPITRACE_OK);
    for (unsigned id = 1; id <= REGIONS; id++)
        ck_assert_uint_eq(papitrace_region_define((char[]){(char)('0' + id), '\0'}, NULL, 0), id);
}

/* Check runs each test in a forked child, and the library treats it as one. */
static void expect(const char *expected)
{
    char journal[PATH_MAX];
    ck_assert_int_eq(papitrace_finalize(), PAPITRACE_OK);
    path_format(journal, "%s/children/%s-%d/journals/0", folder, process_host(), getpid());
    const char *found = transcribe(&transcript, journal, 0);
    directory_remove_tree(folder);
    size_t same = 0;
    while (found[same] && found[same] == expected[same])
        same++;
    ck_assert_msg(found[same] == expected[same], "at %zu, \"%.60s\" is not \"%.60s\"", same,
                  found + same, expected + same);
}

START_TEST(a_held_track_refuses_other_calls)
{
    begin_trace("none");
    ck_assert(adapter_enter(1));
    struct track *track = track_hold();
    ck_assert_ptr_nonnull(track);
    ck_assert_int_eq(papitrace_region_enter(2), PAPITRACE_ERROR_BUSY);
    ck_assert_ptr_null(track_try_hold());
    track_enter(track, 3);
    ck_assert(!track_leave(track, 1));
    ck_assert(track_leave(track, 3));
    track_release(track);
    expect("+1 +3 -3 -1 +3~ -3 ");
}
END_TEST

START_TEST(events_go_between_a_return_and_its_leave)
{
    begin_trace("none");
    ck_assert(adapter_enter(1) && adapter_enter(2));
    ck_assert_ptr_null(track_begin_leave(1));
    struct track *track = track_begin_leave(2);
    ck_assert_ptr_nonnull(track);
    TRACK_WRITE(track, RECORD_ACQUIRE, track_leave_tick(track), lock, .id = 1);
    track_end_leave(track, 2);
    expect("+1 +2 #60 -2 -1 ");
}
END_TEST

START_TEST(failed_polls_take_no_more_room)
{
    begin_trace("none");
    adapter_count_failed_poll(1);
    uint64_t offset = adapter_stream_offset();
    for (int i = 0; i < 999; i++)
        adapter_count_failed_poll(1);
    ck_assert_uint_eq(adapter_stream_offset(), offset);
    expect("polled:1 x1000 ");
}
END_TEST

static char heard[64];

static void hear(const char *what)
{
    text_append(heard, sizeof heard, "%s", what);
}

static void on_start(void)
{
    hear("start ");
}

static void on_fork(void)
{
    hear("fork ");
}

static void on_thread_end(bool is_exiting)
{
    hear(is_exiting ? "exit " : "leave ");
}

static void on_finish(bool is_exiting)
{
    hear(is_exiting ? "" : "finish ");
}

static void *enter_region(void *unused)
{
    adapter_enter(1);
    return unused;
}

START_TEST(every_adapter_hears_of_the_life_cycle)
{
    static struct adapter adapters[] = {{on_start, on_fork, on_thread_end, on_finish, NULL},
                                        {.on_start = on_start}};
    adapter_register(&adapters[0]);
    adapter_register(&adapters[1]);
    begin_trace("none");
    pthread_t thread;
    ck_assert(pthread_create(&thread, NULL, enter_region, NULL) == 0 &&
              pthread_join(thread, NULL) == 0);
    ck_assert(adapter_enter(2));
    if (fork() == 0)
        _exit(!adapter_is_following() || strcmp(heard, "start start fork exit fork leave ") != 0);
    int status = -1;
    wait(&status);
    ck_assert_int_eq(status, 0);
    expect("+2 -2 ");
    ck_assert_str_eq(heard, "start start fork exit finish leave ");
}
END_TEST

/* The model knows visits and nothing of records. A visit is in the trace if it began while
 * recording was on, and not inside a stretch that was discarded. */
static struct {
    bool is_off;
    size_t visit_count, depth, event_count, point_count;
    struct {
        uint32_t region;
        bool is_kept;
    } visits[STEPS];
    size_t open[STEPS];
    struct {
        size_t visit;
        bool enters;
    } events[2 * STEPS];
    size_t points[STEPS]; /* the number of visits that had begun before each */
} model;

static void note_event(size_t visit, bool enters)
{
    model.events[model.event_count].visit = visit;
    model.events[model.event_count++].enters = enters;
}

static void begin_visit(uint32_t region)
{
    ck_assert_int_eq(papitrace_region_enter(region), PAPITRACE_OK);
    model.visits[model.visit_count].region = region;
    model.visits[model.visit_count].is_kept = !model.is_off;
    note_event(model.open[model.depth++] = model.visit_count++, true);
}

static void end_visit(uint32_t region)
{
    size_t depth = model.depth;
    while (depth > 0 && model.visits[model.open[depth - 1]].region != region)
        depth--;
    ck_assert_int_eq(papitrace_region_leave(region),
                     depth ? PAPITRACE_OK : PAPITRACE_ERROR_NOT_OPEN);
    while (depth > 0 && model.depth >= depth)
        note_event(model.open[--model.depth], false);
}

static void end_rewind_point(bool keep)
{
    ck_assert_int_eq(papitrace_rewind_end("point", keep),
                     model.point_count ? PAPITRACE_OK : PAPITRACE_ERROR_NOT_OPEN);
    size_t first = model.point_count ? model.points[--model.point_count] : model.visit_count;
    for (size_t visit = first; !keep && visit < model.visit_count; visit++)
        model.visits[visit].is_kept = false;
}

static void fill_window(unsigned records)
{
    char name[120] = "";
    memset(name, 'm', sizeof name - 1);
    while (records-- > 0)
        papitrace_metric_int(name, "", 1);
}

static void take_step(unsigned choice, unsigned detail)
{
    if (choice < 7) {
        begin_visit(1 + detail % REGIONS);
    } else if (choice < 12 && model.depth > 0) {
        end_visit(model.visits[model.open[model.depth - 1]].region);
    } else if (choice < 13) {
        end_visit(1 + detail % REGIONS);
    } else if (choice < 14) {
        ck_assert_int_eq(papitrace_rewind_begin("point"), PAPITRACE_OK);
        model.points[model.point_count++] = model.visit_count;
    } else if (choice < 16) {
        end_rewind_point(detail % 2);
    } else if (choice < 18) {
        model.is_off = detail % 4 == 0;
        ck_assert_int_eq(model.is_off ? papitrace_recording_disable()
                                      : papitrace_recording_enable(),
                         PAPITRACE_OK);
    } else {
        fill_window(detail % 2000);
    }
}

START_TEST(a_random_program_matches_the_model)
{
    unsigned seed = (unsigned)_i;
    begin_trace(_i % 4 ? "none" : "task-clock,page-faults");
    begin_visit(1);
    fill_window(2500);
    for (int step = 1; step < STEPS; step++) {
        unsigned choice = (unsigned)rand_r(&seed) % 20;
        take_step(choice, (unsigned)rand_r(&seed) >> 4);
    }
    while (model.depth > 0)
        note_event(model.open[--model.depth], false);

    char expected[8 * STEPS] = "";
    for (size_t i = 0; i < model.event_count; i++)
        if (model.visits[model.events[i].visit].is_kept)
            text_append(expected, sizeof expected, "%c%u ", model.events[i].enters ? '+' : '-',
                        model.visits[model.events[i].visit].region);
    transcript.shows_only_regions = true;
    expect(expected);
    ck_assert_uint_gt(transcript.spills, 0);
    ck_assert_uint_eq(transcript.findings.lost_bytes + transcript.findings.unknown_records, 0);
}
END_TEST

void add_record_tests(TCase *tests)
{
    tcase_add_test(tests, a_held_track_refuses_other_calls);
    tcase_add_test(tests, events_go_between_a_return_and_its_leave);
    tcase_add_test(tests, failed_polls_take_no_more_room);
    tcase_add_test(tests, every_adapter_hears_of_the_life_cycle);
    tcase_add_loop_test(tests, a_random_program_matches_the_model, 0, 24);
}
