"""The Perfetto format, as two importers read it."""

import json
import random
import re
from collections import Counter

import pytest
from harness import PROGRAMS, SOURCE, TOOL, needs_program, slow, wait_until
from synthetic import ranks_of

SPEEDSCOPE = SOURCE / "node_modules/speedscope/dist/release/index.html"
STEPS = 150

pytestmark = pytest.mark.skipif(not SPEEDSCOPE.exists(), reason="this needs npm ci")


@pytest.fixture
def exported(run):
    """Nested visits that end together, on a clock whose ticks are no whole nanoseconds."""
    chance = random.Random(1)
    with ranks_of(run.folder, 2, ["cycles"], ticks_per_second=2_599_999_937) as (first, second):
        end = 10**10
        for step in range(STEPS):
            start, end = end, end + chance.randrange(20000, 90000)
            with first.visit("parallel", start, end, ([step**2], [(step + 1) ** 2])):
                first.send(start + 100, 1)
                first.work("barrier", start + chance.randrange(1000, 9000), end)
            second.receive(start, start + 5000, 0)
    run(TOOL, "export", "--format", "perfetto", "-o", "out.json", run.folder)
    return run.directory / "out.json"


@needs_program("node")
def test_chrome_keeps_every_slice_and_binds_every_flow(run, exported):
    found = json.loads(run("node", PROGRAMS / "chrome_import.js", exported).stdout)
    pairs = (("", "parallel"), ("parallel", "barrier"), ("parallel", "MPI_Send"), ("", "MPI_Recv"))
    assert Counter(map(tuple, found["slices"])) == dict.fromkeys(pairs, STEPS)
    assert found["flows"] == [[1, 2]] * STEPS


@slow
def test_speedscope_has_one_frame_for_each_region(browser, exported):
    browser.get(SPEEDSCOPE.as_uri())
    browser.find_element("id", "file").send_keys(str(exported))
    wait_until(lambda: "out.json" in browser.title)
    browser.find_element("xpath", "//*[text()='Sandwich']").click()
    body = browser.find_element("tag name", "body")
    wait_until(lambda: "parallel {" in body.text)
    assert sorted(re.findall(r"(\w+) {", body.text)) == ["MPI_Send", "barrier", "parallel"]
    said = [line for line in browser.get_log("browser") if line["source"] == "console-api"]
    assert [line for line in said if line["level"] != "INFO"] == []
