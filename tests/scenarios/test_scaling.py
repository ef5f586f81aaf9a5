"""papitrace scaling, on runs whose times are known."""

import csv
import json
from html.parser import HTMLParser

import pytest
from harness import TOOL
from pytest import approx
from synthetic import ranks_of

SERIAL = "=<script>serial"


@pytest.fixture
def runs(run):
    """The solver scales, and what only rank 0 does takes as long at every size."""
    for size in (1, 2, 4):
        with ranks_of(run.directory / f"n{size}", size) as ranks:
            solved = 50 * size + 800 // size
            for rank in ranks:
                rank.work("MPI_Init", 0, 50 * size)
                rank.work("solve", 50 * size, solved)
                if rank is ranks[0]:
                    rank.work(SERIAL, solved, solved + 200)
                rank.collective("Barrier", solved + 200 * (rank is ranks[0]), solved + 200)
    return ["n4", "n1", "n2"]


def test_strong_scaling(run, runs):
    study = json.loads(run(TOOL, "scaling", "--format=json", *runs).stdout)
    keys = ("trace", "seconds", "speed_up", "load_balance", "computation_scalability")
    assert [tuple(one[key] for key in keys) for one in study["runs"]] == [
        ("n1", 1.05, 1, 1, 1),
        ("n2", 0.7, approx(1 / 0.6), approx(5 / 6), 1),
        ("n4", 0.6, 2.5, 0.625, 1),
    ]
    assert study["runs"][2]["global_efficiency"] == 2.5 / 4
    assert study["regions"] == [
        {"name": "MPI_Barrier", "lost_seconds": 0.2, "from_threads": 2, "seconds": [0, 0.2, 0.2]},
        {"name": SERIAL, "lost_seconds": 0.15, "from_threads": 2, "seconds": [0.2, 0.2, 0.2]},
    ]
    assert "2.50" in run(TOOL, "scaling", *runs).stdout


def test_weak_scaling(run, runs):
    rows = list(csv.DictReader(run(TOOL, "scaling", "--weak", "--format=csv", *runs).lines))
    assert [row["speed_up"] for row in rows[::2]] == ["1", "10"]
    assert (rows[2]["computation_scalability"], rows[2]["seconds in MPI_Barrier"]) == ("4", "0.2")


def test_the_page_keeps_names_as_text(run):
    for size in (1, 8):
        with ranks_of(run.directory / f"<b>{size}", size) as ranks:
            for rank in ranks:
                rank.work(SERIAL, 0, 100)
    run(TOOL, "scaling", "-o", "page.html", "<b>1", "<b>8")
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    parser.feed((run.directory / "page.html").read_text())
    assert (tags.count("svg"), tags.count("polyline"), "script" in tags) == (3, 8, False)
    assert {"<b>8\n", f"time in {SERIAL}"} <= set(texts)


def test_mistakes_are_explained(run, runs):
    assert "at least two" in run(TOOL, "scaling", "n1", status=2).stderr
    assert "papitrace diff" in run(TOOL, "scaling", "n2", "n2").stderr
    assert "absent" in run(TOOL, "scaling", "-o", "page", "n1", "absent", status=1).stderr
    assert not list(run.directory.glob("page*"))
