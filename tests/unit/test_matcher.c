/* Gives the matcher the calls of three ranks, and spells out its edges. */
#include "suites.h"

#include "analysis/waits.h"
#include "base/text.h"
#include "common/support.h"

enum {
    RANKS = 3,
    WORLD = 0,
    CALL = 0,
    PROBE = 1
};

static struct trace trace;
static struct matcher matcher;
static struct frame frame;
static struct walk walk = {.trace = &trace, .frames = &frame, .depth = 1};
static struct waits waits;
static char edges[256];

static void begin_job(void)
{
    struct id_list *world = allocate(1, sizeof *world + RANKS * sizeof world->ids[0]);
    *world = (struct id_list){.type = OTF2_GROUP_TYPE_COMM_GROUP, .count = RANKS};
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        world->ids[rank] = rank;
        PUSH(&trace.locations, struct location)->process = rank;
        PUSH(&trace.processes, struct trace_process);
    }
    remember(&trace.groups, 0, (uintptr_t)world);
    remember(&trace.comms, WORLD, 1);
    *PUSH(&trace.regions, struct region) = (struct region){.is_mpi = true};
    *PUSH(&trace.regions, struct region) = (struct region){.is_mpi = true, .is_probe = true};
}

static void next_rank(void)
{
    matcher_end_process(&matcher);
    walk.location = ++walk.process;
}

static void call(uint64_t entered, uint64_t left, struct transfer transfer)
{
    frame = (struct frame){.region = CALL, .site = NONE, .entered = entered};
    walk.time = left;
    matcher_note(&matcher, &walk, &transfer);
}

#define CALL_WITH(entered, left, its_kind, ...)                                                    \
    call(entered, left, (struct transfer){.kind = TRANSFER_##its_kind, __VA_ARGS__})

static void describe(const struct occurrence *end, uint32_t process)
{
    if (end)
        text_append(edges, sizeof edges, "%u@%u", process, (unsigned)end->entered);
    else
        text_append(edges, sizeof edges, "%u@none", process);
}

static void on_edge(void *selection, const struct edge *edge)
{
    static const char *const arrows[] = {
        [EDGE_MESSAGE] = ">", [EDGE_PROBE] = "?", [EDGE_RELEASE] = "="};
    describe(edge->from, edge->from_process);
    text_append(edges, sizeof edges, "%s", arrows[edge->kind]);
    describe(edge->to, edge->to_process);
    text_append(edges, sizeof edges, " ");
    waits_take_edge(&waits, edge, selection);
}

static void expect(const char *expected, uint64_t late_sender_ticks, uint64_t collective_ticks)
{
    matcher_end_process(&matcher);
    matcher_yield(&matcher, &trace, on_edge,
                  &(struct selection){.to = UINT64_MAX, .ranks = (bool[]){true, true, true}});
    waits_conclude(&waits, NULL);
    ck_assert_str_eq(edges, expected);
    ck_assert_uint_eq(waits.ticks[WAIT_LATE_SENDER], late_sender_ticks);
    ck_assert_uint_eq(waits.ticks[WAIT_COLLECTIVE], collective_ticks);
}

START_TEST(messages_pair_in_order_within_a_tag)
{
    begin_job();
    CALL_WITH(10, 11, SEND, .peer = 1, .tag = 2);
    CALL_WITH(20, 21, SEND, .peer = 1, .tag = 1);
    CALL_WITH(30, 31, SEND, .peer = 1, .tag = 1);
    next_rank();
    CALL_WITH(5, 22, RECEIVE, .peer = 0, .tag = 1);
    CALL_WITH(40, 41, RECEIVE, .peer = 0, .tag = 1);
    CALL_WITH(50, 51, RECEIVE, .peer = 0, .tag = 2);
    expect("0@20>1@5 0@30>1@40 0@10>1@50 ", 15, 0);
}
END_TEST

START_TEST(receives_pair_as_they_were_posted_and_not_as_they_ended)
{
    begin_job();
    CALL_WITH(10, 11, SEND, .peer = 1);
    CALL_WITH(20, 21, SEND, .peer = 1);
    next_rank();
    CALL_WITH(1, 2, RECEIVE_POSTED, .request = 7);
    CALL_WITH(3, 4, RECEIVE_POSTED, .request = 8);
    CALL_WITH(5, 22, RECEIVE_DONE, .peer = 0, .request = 8);
    CALL_WITH(30, 31, RECEIVE_DONE, .peer = 0, .request = 7);
    expect("0@10>1@30 0@20>1@5 ", 15, 0);
}
END_TEST

START_TEST(a_cancelled_send_is_none_and_a_lone_end_is_kept)
{
    begin_job();
    CALL_WITH(10, 11, SEND_POSTED, .peer = 1, .request = 1);
    CALL_WITH(12, 13, CANCELLED, .request = 1);
    CALL_WITH(20, 21, SEND_POSTED, .peer = 2, .request = 2);
    next_rank();
    CALL_WITH(5, 30, RECEIVE, .peer = 0);
    expect("0@none>1@5 0@20>2@none ", 0, 0);
}
END_TEST

START_TEST(a_probe_does_the_waiting_for_its_receive)
{
    begin_job();
    CALL_WITH(20, 21, SEND, .peer = 1);
    next_rank();
    frame = (struct frame){.region = PROBE, .site = NONE, .entered = 5};
    walk.time = 22;
    matcher_note_probe(&matcher, &walk);
    CALL_WITH(23, 24, RECEIVE, .peer = 0);
    expect("0@20?1@5 0@20>1@23 ", 15, 0);
}
END_TEST

START_TEST(one_call_loses_only_its_longest_wait)
{
    begin_job();
    for (uint32_t peer = 1; peer < RANKS; peer++) {
        CALL_WITH(peer, peer, RECEIVE_POSTED, .request = peer);
        CALL_WITH(5, 40, RECEIVE_DONE, .peer = peer, .request = peer);
    }
    for (uint64_t sent = 20; sent <= 30; sent += 10) {
        next_rank();
        CALL_WITH(sent, sent, SEND, .peer = 0);
    }
    expect("1@20>0@5 2@30>0@5 ", 25, 0);
    ck_assert_uint_eq(BUFFER_ITEMS(&waits.list, struct wait)->culprit, 2);
}
END_TEST

START_TEST(a_collective_releases_by_its_direction)
{
    static const struct {
        uint32_t operation, root;
        const char *edges;
        uint64_t ticks;
    } cases[] = {{OTF2_COLLECTIVE_OP_BARRIER, NONE, "2@30=0@10 2@30=1@20 ", 30},
                 {OTF2_COLLECTIVE_OP_BCAST, 1, "1@20=0@10 1@20=2@30 ", 10},
                 {OTF2_COLLECTIVE_OP_REDUCE, 1, "2@30=1@20 ", 10}};
    begin_job();
    for (uint64_t entered = 10; entered <= 30; entered += 10) {
        CALL_WITH(entered, 40, COLLECTIVE, .peer = cases[_i].root, .tag = cases[_i].operation);
        next_rank();
    }
    expect(cases[_i].edges, 0, cases[_i].ticks);
}
END_TEST

void add_matcher_tests(TCase *tests)
{
    tcase_add_test(tests, messages_pair_in_order_within_a_tag);
    tcase_add_test(tests, receives_pair_as_they_were_posted_and_not_as_they_ended);
    tcase_add_test(tests, a_cancelled_send_is_none_and_a_lone_end_is_kept);
    tcase_add_test(tests, a_probe_does_the_waiting_for_its_receive);
    tcase_add_test(tests, one_call_loses_only_its_longest_wait);
    tcase_add_loop_test(tests, a_collective_releases_by_its_direction, 0, 3);
}
