"""Recording on and off, rewinding, filters, annotations and papitrace_set."""

import otf2
import pytest
from harness import listing, needs_mpi, uninstrumented
from page_faults import FAULTS, faults_in, touch, touched
from traces import Trace, kind_of


@pytest.mark.parametrize("events", ["none", FAULTS])
def test_a_region_is_recorded_exactly_if_recording_was_on_at_its_begin(run, events):
    outcome = run.script(
        "is_on begin a begin b off off is_on pairs hidden 3 end b begin c thread { pairs t 1 } on"
        " pairs d 1 end c end a off",
        EVENTS=events,
    )
    assert (outcome.lines, outcome.warnings) == (["is_on 1"], [])
    assert outcome.trace.shape() == "a(b d)"
    assert len(outcome.trace.timelines) == 1


def test_the_switch_reaches_running_threads(run):
    script = "spawn { pairs a 1 say ready await go pairs b 1 } await off off say off join"
    child = run.start(*run.script_command(script))
    for step in ("off", "go"):
        child.stdout.readline()
        (run.directory / step).touch()
    assert run.wait(child).trace.shape(thread=1) == "a"


def test_a_million_discarded_pairs_leave_nothing(run):
    outcome = run.script(
        "begin main pairs kept 2 rewind big pairs gone 1000000 discard big"
        " repeat 100000 { rewind small pairs gone 1 discard small }"
        " rewind good pairs kept 3 keep good end main"
    )
    assert outcome.trace.shape() == "main(kept kept kept kept kept)"
    assert len(outcome.trace.events) < 60
    assert outcome.trace.complete


@uninstrumented
def test_rewinds_nest_and_keep_regions_nested(run):
    outcome = run.script(
        "rewind first pairs gone 1 discard first"
        " rewind outer pairs a 1 rewind inner pairs gone 1 discard inner pairs b 1 keep outer"
        " rewind outer rewind inner pairs gone 1 keep inner rewind open discard outer discard open"
        f" begin c rewind r end c begin gone discard r pairs d 1 end gone {touch('fresh', 10)}",
        EVENTS=FAULTS,
    )
    assert outcome.lines == ["discard -2"]
    assert outcome.trace.shape() == f"a b c d {touched('fresh')}"
    assert faults_in(outcome.trace, "fresh") == [10]


@needs_mpi
@pytest.mark.parametrize(
    "script, settings, complete",
    [
        ("off pairs a 1 on barrier rewind r pairs a 1 discard r", {}, True),
        ("rank 1 { off } barrier on", {}, False),
        ("rewind r barrier rank 0 { keep r } rank 1 { discard r }", {}, False),
        ("barrier", {"EXCLUDE": "MPI_B*"}, False),
        ("barrier", {"EXCLUDE": "MPI_Init*, MPI_Finalize"}, True),
    ],
)
def test_completeness_is_true_to_what_was_dropped(run, script, settings, complete):
    outcome = run.script(f"mpi_init {script} mpi_finalize", ranks=2, **settings)
    assert Trace(outcome.folder, partial=not complete).complete == complete


@needs_mpi
def test_recording_may_start_switched_off(run):
    trace = run.script("off mpi_init on barrier mpi_finalize", ranks=2).trace
    assert trace.shape(1) == "MPI_Barrier MPI_Finalize"


@pytest.mark.parametrize(
    "settings, shape",
    [
        ({"EXCLUDE": "tiny*; io "}, "solve(step[0])"),
        ({"INCLUDE": "t?ny_a,io"}, "tiny_a io"),
        ({"INCLUDE": "s*, tiny*", "EXCLUDE": "*_b,step[0]"}, "solve(tiny_a)"),
    ],
)
def test_filters(run, settings, shape):
    script = (
        "begin solve begin tiny_a pairs tiny_b 1 end tiny_a pairs step[0] 1 end solve pairs io 1"
    )
    outcome = run.script(script, **settings)
    assert (outcome.stdout, outcome.trace.shape()) == ("", shape)


def test_metrics_parameters_and_roles(run):
    outcome = run.script(
        "role solve 2 begin solve parameter iteration -3 parameter method cg metric residual m 0.5"
        " metric cells NULL -7 begin hidden parameter lost 1 end hidden metric residual m 0.125"
        f" metric {'n' * 128} m 1 metric NULL m 1 role solve 9 end solve role loop 1 pairs loop 1",
        EVENTS=FAULTS,
        EXCLUDE="hidden",
    )
    assert outcome.lines == ["metric -5", "metric -1", "role -1"]
    trace = outcome.trace
    iteration, method, *metrics = trace.visits("solve")[0].events
    assert (iteration.parameter.name, iteration.value) == ("iteration", -3)
    assert (method.parameter.name, method.string) == ("method", "cg")
    assert [(m.member.name, m.member.unit, m.value) for m in metrics] == [
        *(("residual", "m", 0.5), ("cells", "#", -7), ("residual", "m", 0.125))
    ]
    assert trace.region("solve").region_flags == otf2.RegionFlag.PHASE
    assert trace.region("loop").region_role == otf2.RegionRole.LOOP


def test_a_sample_needs_its_region_open(run):
    outcome = run.script("begin a begin b sample a end b sample b end a", EVENTS=FAULTS)
    assert outcome.lines == ["sample -2"]
    assert [kind_of(event) for event in outcome.trace.visits("b")[0].events] == ["Metric"]


def test_scopes(run):
    trace = run.script("scope a { scope b { } scope b { } } pairs c 1").trace
    assert trace.shape() == "a(b b) c"
    assert trace.region("a").source_file.endswith("script_api.c")


def test_set_wins_over_the_environment_until_the_trace_starts(run):
    outcome = run.script(
        "set output mine set PAPITRACE_ARCHIVE_NAME run1 set description 'a test' set machine_name"
        " Orion set event_chunk_size 2M set definition_chunk_size 1M set clock fast set ouptut x"
        " set archive_name a/b pairs a 1 set output late finalize"
        " set output NULL set exclude a init pairs a 1 pairs b 1"
    )
    assert outcome.lines == ["set -1", "set -1", "set -1", "set -8"]
    assert "The nearest is PAPITRACE_OUTPUT" in outcome.stderr
    assert listing(run.directory / "mine") == ["run1", "run1.def", "run1.otf2"]
    facts = Trace(run.directory / "mine", name="run1").facts
    assert (facts["Description"], facts["Machine name"]) == ("a test", "Orion")
    assert (facts["Chunk size events"], facts["Chunk size definitions"]) == ("2097152", "1048576")
    assert Trace(run.folder, name="run1").shape() == "b"


def test_a_filter_that_leaves_nothing_says_so(run):
    unmatched, nothing_left = run.script("pairs a 1", INCLUDE="zzz").warnings
    assert '"zzz" in PAPITRACE_INCLUDE matched no region' in unmatched
    assert "every region" in nothing_left
    assert not run.folder.exists()


def test_a_parameter_goes_with_its_discarded_region(run):
    script = "begin outer rewind r begin inner discard r parameter lost 1 end inner"
    trace = run.script(f"{script} parameter kept 2 end outer").trace
    assert [event.parameter.name for event in trace.visits("outer")[0].events] == ["kept"]
