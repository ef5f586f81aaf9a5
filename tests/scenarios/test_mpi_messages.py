"""Point-to-point communication, compared with what the program knows that it delivered."""

import re

import pytest
from harness import SOURCE, needs_mpi, slow
from mpi_cases import assert_messages_as_delivered, declared_calls, facts, needs_memory, run_case
from traces import Trace, kind_of

pytestmark = needs_mpi
PROGRAM = "mpi_messages.c"
POLLS = "MPI failed polls"


@pytest.mark.parametrize(
    "case",
    "modes completions persistent matched_probes null_peers datatypes many_requests".split(),
)
def test_messages(run, case):
    assert_messages_as_delivered(run, run_case(run, PROGRAM, case))


def test_every_call_has_counters(run):
    trace = run_case(run, PROGRAM, "completions", EVENTS="perf::TASK-CLOCK").trace
    visits = trace.timeline(1).visits
    forms = {f"MPI_{verb}{end}" for verb in ("Wait", "Test") for end in ("", "any", "some", "all")}
    assert forms < {visit.name for visit in visits}
    assert all(visit.count("perf::TASK-CLOCK") >= 0 for visit in visits)
    assert not trace.visits("MPI_Comm_rank")


@needs_memory
@slow
def test_a_message_above_two_gibibytes(run):
    assert_messages_as_delivered(run, run_case(run, PROGRAM, "huge"))


def test_cancelled_and_freed_requests(run):
    outcome = run_case(run, PROGRAM, "cancel_and_free")
    assert_messages_as_delivered(run, outcome)
    (wait,) = outcome.trace.visits("MPI_Wait", rank=0)
    assert [kind_of(event) for event in wait.events] == ["MpiRequestCancelled"]


def test_another_thread_completes_a_request(run):
    outcome = run_case(run, PROGRAM, "threads")
    assert_messages_as_delivered(run, outcome)
    assert outcome.trace.shape(rank=0, thread=4) == "MPI_Wait"
    for thread in (1, 2, 3):
        events = outcome.trace.timeline(0, thread).events
        tags = {event.msg_tag for event in events if kind_of(event) in ("MpiIsend", "MpiIrecv")}
        assert len(tags) == 1


def test_failed_polls_fold_into_one_record(run):
    outcome = run_case(run, PROGRAM, "polling", EVENTS="perf::TASK-CLOCK")
    assert_messages_as_delivered(run, outcome)
    trace = outcome.trace
    for work in trace.visits("work"):
        (polls,) = work.children
        assert polls.name == POLLS
        assert polls.attributes == {"MPI_Test": 3000, "MPI_Iprobe": 3000, "MPI_Testany": 100}
        assert (trace.seconds(polls), polls.count("perf::TASK-CLOCK")) == (0, 0)
        assert trace.seconds(work) > 0.1
    (success,) = trace.visits("MPI_Test", rank=0)
    assert [kind_of(event) for event in success.events] == ["MpiIrecv"]


def test_a_setting_keeps_every_poll(run):
    trace = run_case(run, PROGRAM, "polling", POLLS="ALL").trace
    assert len(trace.visits("MPI_Iprobe")) == 6000
    assert not trace.visits(POLLS)


def test_errors_are_as_they_are_untraced(run):
    run(
        run.compiler.mpi(PROGRAM, "mpi_cases.c", libraries=("-DPAPITRACE_DISABLE",)),
        "errors",
        ranks=2,
    )
    untraced = facts(run, "result")
    if untraced[0] == ["0", "1"]:
        pytest.skip("this MPI reports success after an error handler returns")
    assert [calls for _, calls in untraced[:9]] == list("123456788")
    for path in run.directory.glob("facts-*"):
        path.unlink()

    outcome = run_case(run, PROGRAM, "errors")
    assert facts(run, "result") == untraced
    outcome.warning("a receive failed")
    trace = Trace(outcome.folder, partial=True)
    assert not trace.complete
    assert [event.msg_tag for _, event in trace.of_kind("MpiIrecv")] == [1, 1]
    assert len(trace.of_kind("MpiSend")) == 4


def test_every_call_that_the_table_lacks_is_local():
    """Compares the table with mpi.h, so that no communicating call is forgotten."""
    declared = declared_calls()
    table = (SOURCE / "lib/adapters/mpi/calls.txt").read_text()
    local = (
        r".*_c2f|T_|Type_|Group_|Info_|Op_|Status_|Attr_|Keyval_|Err|Add_error|Get_(?!acc)"
        r"|Pack|Unpack"
        r"|Grequest|Dims|Topo_|Query|Is_thread|Initialized|Finalized|Pcontrol|Register|Test_canc"
        r"|Alloc_mem|Free_mem|Buffer_attach|Reduce_local|Address|Cart(dim)?_|Graph(dims)?_"
        r"|Dist_graph_neighbors|(Comm|Win|File)_(get_|call_|compare|rank|size|group|remote_"
        r"|test_inter|(create|free)_keyval|(set|delete)_attr|(set|create)_errhandler|attach"
        r"|detach|shared_query)"
    )
    mpi_4 = r".*_c$|.*_init$|Session|P(ready|arrived)|.*_from_groups?$"
    mpi_4 += r"|Abi_|\w+_(to|from)int$|Remove_error|Request_get_status_|\w*(flush|tach_buffer)"
    missing = declared - set(re.findall(r"\w+", table))
    assert len(declared) > 300
    assert {name for name in missing if not re.match(f"{local}|{mpi_4}", name)} == set()
