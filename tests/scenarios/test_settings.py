"""Settings as people type them."""

import re

import pytest
from harness import SOURCE, listing
from traces import Trace


def test_settings_are_read_at_first_use(run):
    run.script("setenv PAPITRACE_OUTPUT mine pairs a 1 setenv PAPITRACE_OUTPUT late pairs b 1")
    assert listing(run.directory) == ["mine"]
    assert Trace(run.directory / "mine").shape() == "a b"


@pytest.mark.parametrize("off", ["0", "no", " OFF\r", "False"])
def test_tracing_can_be_switched_off(run, off):
    outcome = run.script("begin a pairs b 2 end a end ghost finalize", ENABLE=off)
    assert (outcome.stdout, outcome.stderr, listing(run.directory)) == ("", "", [])


def test_an_unknown_name_gets_the_nearest(run):
    outcome = run.script("pairs a 1", EVNETS="x")
    outcome.warning("PAPITRACE_EVNETS", "PAPITRACE_EVENTS")
    assert outcome.trace.shape() == "a"


@pytest.mark.parametrize(
    "name, value, remedy",
    [("CLOCK", "fast", "monotonic"), ("MAX_SIZE", "lots", "500M"), ("STRICT", "2", "on or off")],
)
def test_a_bad_value_is_explained_and_the_default_used(run, name, value, remedy):
    outcome = run.script("pairs a 1", **{name: value})
    outcome.warning(f"PAPITRACE_{name}={value}", remedy)
    assert outcome.trace.shape() == "a"


def test_quiet_still_notes_problems_in_the_archive(run):
    outcome = run.script("pairs a 1", QUIET="yes", EVENTS="NO_SUCH_EVENT")
    assert outcome.stderr == ""
    assert "NO_SUCH_EVENT" in outcome.trace.notices[0]


@pytest.mark.parametrize(
    "problem", [{"EVENTS": "NO_SUCH_EVENT"}, {"CLOCK": "fast"}, {"OUTPUT": "/proc/nowhere"}]
)
def test_strict_fails_at_start_up(run, problem):
    outcome = run.script("say before begin a say after", STRICT="on", status=1, **problem)
    assert outcome.lines == ["before"]
    assert len(outcome.said) == 2 and "PAPITRACE_STRICT" in outcome.said[1]
    assert listing(run.directory) == []


def test_strict_leaves_a_mistaken_call_alone(run):
    assert run.script("end ghost pairs a 1", STRICT="on").trace.shape() == "a"


def test_the_manual_lists_every_setting():
    defined = re.findall(r'{PREFIX "([A-Z_]+)"', (SOURCE / "lib/job/settings.c").read_text())
    manual = (SOURCE / "doc/settings.md").read_text()
    assert sorted(defined) == sorted(re.findall(r"^\| `PAPITRACE_(\w+)`", manual, re.M))
