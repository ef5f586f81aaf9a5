"""papitrace view, in a real browser."""

import contextlib
import random
import re

import otf2
import pytest
from harness import LINK, SOURCE, TOOL, native, needs_mpi, slow, uninstrumented
from pages import ALT, AXIS, CONTROL, DOWN, ENTER, ESCAPE, GUTTER, HOME, LEFT, RELEASE, RIGHT
from pages import SHIFT, TAB, Page, seconds, shown
from sampling import folded, workload
from synthetic import ranks_of
from test_report import HOSTILE

WAITING, SEND, RECEIVE, MATCH, PATH = "d55e00", "0072b2", "56b4e9", "882255", "1c2430"

# The middles of the rows of `two_ranks`: each rank, and the levels of its stack.
FIRST, MAIN, INNER, SECOND, RECEIVING = (AXIS + y for y in (13, 39, 64, 90, 116))


@pytest.fixture
def two_ranks(run):
    with ranks_of(run.folder, 2, ["cycles"]) as (first, second):
        with first.visit("main", 0, 1000, ([0], [4000])) as events:
            step = first.definitions.parameter("step", otf2.ParameterType.INT64)
            events.parameter_int(0, step, 7)
            first.work("solve", 100, 500, ([100], [3100]))
            first.work("solve again", 600, 610)
            first.send(800, 1, size=64, tag=5)
            first.work("solve", 900, 950)
        second.receive(0, 900, 0, size=64, tag=5)


def ring(run, count, steps):
    """Each rank works for a random time, and then passes a message on."""
    chance = random.Random(count)
    with ranks_of(run.folder, count) as ranks:
        for number, rank in enumerate(ranks):
            with rank.visit("main", number % 5, 100 * steps + 5):
                for start in range(5, 100 * steps, 100):
                    end = start + chance.randrange(10, 60) + (30 if number == 2 else 0)
                    with rank.visit("solve", start, end):
                        rank.work("solve" if start % 3 else "inner", start + 2, start + 7)
                    rank.send(end, (number + 1) % count, size=100 * (number + 1))
                    rank.receive(end + 1, start + 99, (number - 1) % count)


def test_figures_follow_the_range_and_the_ranks(run, browser):
    ring(run, 4, 20)
    page = Page.of(run, browser)
    page.assert_agrees_with_report(run)
    page.type("from", " 350 ms" + ENTER)
    page.type("to", "1.205" + ENTER)
    page.assert_agrees_with_report(run, "--from", 0.35, "--to", 1.205)
    page.type("ranks", "0, 2 - 3" + ENTER)
    page.assert_agrees_with_report(run, "--from", 0.35, "--to", 1.205, "--ranks", "0,2-3")
    assert re.search("Extra time in solve, .* on rank 2, made others wait", page["losses"].text)
    page.type("ranks", "3" + ENTER)
    assert "(late sender), on rank 3. 100% of it was for rank 2." in page["losses"].text
    Page.of(run, browser, "--ranks", 1).assert_agrees_with_report(run, "--ranks", 1)


@needs_mpi
def test_figures_of_a_real_job(run, browser):
    run(run.compiler.mpi(SOURCE / "examples/stencil.c", libraries=(*LINK, "-lm")), ranks=4)
    page = Page.of(run, browser)
    page.assert_agrees_with_report(run)
    page.click("tab-tree")
    page.click("sites")
    page.choose("direction", "Bottom-up")
    page["tree"].find_element("xpath", ".//tr[.//*[.='MPI_Allreduce']]//button").click()
    assert any(name.startswith("main (stencil") for name in page.table("tree"))
    page.type("search", "compute")
    page.click("longest")
    assert page.selected["Call path"].endswith("compute")
    assert re.search(r"stencil.c:\d+", page.selected["Source"])
    page.assert_agrees_with_report(
        run, "--from", page.value("from"), "--to", page.value("to"), edges=2
    )


def test_a_visit_is_selected_and_stays_so(run, browser, two_ranks):
    page = Page.of(run, browser)
    assert page.tooltip("timeline", page.x_at(0.3), INNER) == "solve\n400 ms, from 0.1 s\nrank 0"
    page.click_at("timeline", page.x_at(0.3), INNER)
    page.click("zoom-in")
    assert page.selected == {
        "On": "rank 0",
        "Call path": "main › solve",
        "Start": "0.1 s",
        "Duration": "400 ms (400,000,000 ns)",
        "Exclusive": "400 ms",
        "cycles": "3,000",
        "Parameters": "step = 7",
    }
    page.click_at("timeline", page.x_at(0.3), MAIN)
    assert page.selected["cycles"] == "4,000, exclusive 1,000"
    page.click_at("timeline", page.x_at(0.3), RECEIVING)
    assert page.selected["Waiting"] == "800 ms late sender"
    assert "64 bytes from rank 0 to rank 1, tag 5, received after 100 ms" in page["selection"].text
    page.keys(ESCAPE)
    assert not page["selection"].is_displayed()


def test_waits_messages_and_the_critical_path_are_drawn(run, browser, two_ranks):
    page = Page.of(run, browser)
    early, late = page.x_at(0.4), page.x_at(0.82)
    assert page.colors(early, RECEIVING) + page.colors(late, RECEIVING) == [WAITING, RECEIVE]
    assert "64 bytes" in page.tooltip("timeline", page.x_at(0.85), (FIRST + SECOND) / 2)
    page.click("waits")
    page.click("critical")
    assert page.colors(early, RECEIVING) == [RECEIVE]
    assert [page.colors(early, row + 10) == [PATH] for row in (FIRST, SECOND)] == [True, False]

    page.press("Show", "findings")
    assert page.selected["On"] == "rank 0" and page.selected["Call path"].startswith("main")
    page.click("tab-messages")
    assert page.tooltip("matrix", 200, 50) == "rank 0 to rank 1: 1 message, 64 B"
    assert page["matrix-scale"].text == "0 B64 B"


def test_tooltips_stay_in_the_window_and_go_with_a_zoom(run, browser, two_ranks):
    page = Page.of(run, browser, address="#from=0.8&to=0.8004", size=(800, 600))
    assert "64 bytes" in page.tooltip("timeline", page.x_at(0.800395), FIRST)
    tooltip = page["tooltip"].rect
    assert tooltip["x"] + tooltip["width"] <= 800 and tooltip["width"] > 200
    page["scroller"].send_keys("-")
    assert not page["tooltip"].is_displayed()


def test_search(run, browser, two_ranks):
    page = Page.of(run, browser, address="#panel=profile")
    page.type("search", " SOLVE ")
    assert page["matches"].text == "3 calls"
    page.press("solve", "profile")
    assert page["matches"].text == page.table("profile")["solve"]["Calls"] + " calls" == "2 calls"
    for button, start in (("next", 0.1), ("next", 0.9), ("next", 0.1), ("previous", 0.9)):
        page.click(button)
        assert page.selected["Start"] == f"{start} s"
    page.click("longest")
    assert page.selected["Start"] == "0.1 s"
    page.type("from", "0.7" + ENTER)
    page.click("next")
    assert page.selected["Start"] == "0.9 s"
    page.type("search", "absent")
    assert page["matches"].text == "No such region" and not page["next"].is_enabled()


def test_the_address_holds_the_view(run, browser, two_ranks):
    page = Page.of(run, browser, address="#from=0.25&to=0.75")
    page.drag("timeline", page.x_at(0.6), MAIN, -115)
    panned = page.range
    assert panned == pytest.approx((0.3, 0.8), abs=0.002)
    page.type("ranks", "0" + ENTER)
    page.type("search", "a&b=#c")
    page.click_at("timeline", page.x_at(0.4), INNER)
    page.click("messages")
    browser.refresh()
    page.settle()
    assert (page.range, page.value("ranks"), page.value("search")) == (panned, "0", "a&b=#c")
    assert page.selected["Call path"] == "main › solve" and not page["messages"].is_selected()
    browser.back()
    page.settle()
    assert page["messages"].is_selected()
    while page.address != {"from": "0.25", "to": "0.75"}:
        browser.back()
        page.settle()
    assert (page.range, page.value("ranks"), page.value("search")) == ((0.25, 0.75), "", "")
    assert page.selected == {}


def test_mistakes_are_named_and_change_nothing(run, browser, two_ranks):
    page = Page.of(run, browser, address="#from=soon")
    assert 'not "soon"' in page["complaint"].text and page.range == (0, 1)
    for name, text, complaint in (
        ("from", "0,5", "with a point"),
        ("from", "7", "holds only 0 s to 1 s"),
        ("ranks", "0-2", "from 0 to 1"),
    ):
        page.type(name, text + ENTER)
        assert complaint in page["complaint"].text and page["scope"].text == "Whole run, 2 ranks"
    page.go("#from=0.5&to=0.5")
    assert "must end after it starts" in page["complaint"].text
    page.go("#from=0.5&to=0.500000021")
    page["scroller"].send_keys("++")
    assert page.range[0] < page.range[1]


def test_keys_do_everything_in_a_small_window(run, browser, two_ranks):
    page = Page.of(run, browser, size=(800, 600))
    fits = "[scrollWidth <= 800, scrollHeight <= 600]"
    assert (
        page.evaluate(f"(({{scrollWidth, scrollHeight}}) => {fits})(document.documentElement)")
        == [True] * 2
    )
    while browser.switch_to.active_element != page["scroller"]:
        browser.switch_to.active_element.send_keys(TAB)
    assert page["scroller"].value_of_css_property("outline-style") == "solid"
    page.keys("+" + RIGHT)
    assert page.range == (0.3125, 0.8125)
    page.evaluate(
        "onkeydown = (key) => { window.was = key.defaultPrevented; key.preventDefault(); }"
    )
    for keys in (CONTROL + "-", ALT + LEFT):
        page.keys(keys + RELEASE)
        assert page.range == (0.3125, 0.8125) and page.evaluate("window.was") is False
    browser.refresh()
    page["scroller"].send_keys(HOME)
    page.keys(DOWN + DOWN + ENTER + ".")
    assert page.selected["Call path"] == "main › solve again"
    page.keys("f")
    assert page.range == (0.59, 0.62)
    page.keys(TAB + RIGHT + ENTER)
    assert "solve again" in page.table("profile")
    page.keys("/s")
    page.keys(SHIFT + ENTER + RELEASE)
    assert page.selected["Start"] == "0.1 s"


def test_call_tree_flame_graph_and_sorting(run, browser, two_ranks):
    page = Page.of(run, browser, address="#panel=tree")
    tree = page.table("tree")
    assert list(tree) == ["main", "solve", "solve again", "MPI_Send", "MPI_Recv"]
    assert [tree["main"][key] for key in ("Total", "Self", "Calls")] == ["1 s", "539 ms", "1"]
    page.press("Calls", "tree")
    page.press("Calls", "tree")
    assert list(page.table("tree"))[3] == "solve"
    page.choose("direction", "Bottom-up")
    page.choose("weight", "cycles")
    page.click("tab-flame")
    frames = page["flame"].find_elements("tag name", "button")
    assert [frame.text for frame in frames] == [
        *("all: 4,000, 100%", "solve: 3,000, 75%", "main: 3,000, 75%", "main: 1,000, 25%")
    ]
    assert frames[1].size["width"] == pytest.approx(0.75 * frames[0].size["width"], abs=1)
    page.press("solve", "flame")
    browser.refresh()
    page.settle()
    assert len(page["flame"].text.splitlines()) == 3 and page.address["columns"] == "tree:Calls"


def test_a_finding_about_a_wait_leads_to_the_rank_that_waits(run, browser):
    with ranks_of(run.folder, 2) as (first, second):
        first.receive(0, 901, 1)
        second.receive(0, 1, 0, tag=1)
        second.send(900, 0)
    page = Page.of(run, browser)
    page.press("Show", "findings")
    assert (page.selected["On"], page.selected["Waiting"]) == ("rank 0", "900 ms late sender")


def test_visits_without_length_and_deep_recursion(run, browser):
    with ranks_of(run.folder, 1) as (rank,), contextlib.ExitStack() as visits:
        for name in "fgh":
            rank.work(name, 0, 0)
        for depth in range(300):
            visits.enter_context(rank.visit("deep" if depth else "main", depth, 1000 - depth))
    page = Page.of(run, browser, address="#panel=tree&search=g")
    assert page.table("tree")["main"]["Share"] == "100%"
    assert "Only 256 levels are drawn" in page["omissions"].text
    page.click("next")
    assert page.selected["Call path"] == "g"


def test_all_ranks_fit_sort_and_expand(run, browser):
    ring(run, 64, 6)
    page = Page.of(run, browser, address="#messages=off", size=(800, 600))
    extent = "arguments[0].scrollHeight - arguments[0].clientHeight"
    assert page.evaluate(extent, page["scroller"]) == 0
    page.choose("sort", "Work")
    assert page.tooltip("timeline", 50, AXIS + 1) == "rank 2\nClick to expand"
    page.click_at("timeline", 50, AXIS + 1)
    assert page.evaluate(extent, page["scroller"]) > 0
    assert page.tooltip("timeline", page.x_at(0.13), AXIS + 41).startswith("solve\n")
    page.click("messages")
    assert re.fullmatch(r"\d+ of 384 messages drawn.", page["omissions"].text)


@slow
def test_more_ranks_than_pixels_are_binned(run, browser):
    ring(run, 600, 2)
    page = Page.of(run, browser)
    assert "A row is the mean of 3 ranks;" in page["omissions"].text
    page.click_at("timeline", 50, AXIS + 3)
    assert page.value("ranks") == "3-5"
    page.assert_agrees_with_report(run, "--ranks", "3-5")


def test_a_page_of_a_part_says_so_and_cuts_no_visit(run, browser, two_ranks):
    page = Page.of(run, browser, "--from", 0.3, "--to", 0.85)
    assert "only a part of the trace: 0.3 s to 0.85 s of a run of 1 s" in page["part"].text
    page.assert_agrees_with_report(run, "--from", 0.3, "--to", 0.85)
    page.click_at("timeline", page.x_at(0.4), INNER)
    assert page.selected["Duration"].startswith("400 ms") and page.selected["cycles"] == "3,000"
    page = Page.of(run, browser, "--from", 0.95, "--ranks", 1)
    assert "no efficiency" in page["losses"].text and "ranks 1 of 2" in page["part"].text


@uninstrumented
@native
def test_counters_have_a_scale_and_formulas_a_column(run, browser):
    events = "task-clock,share=100*faults/(faults + minor-faults)"
    run.script("touch warm 1 touch fresh 500", EVENTS=events)
    page = Page.of(run, browser, address="#panel=profile")
    fresh = page.table("profile")["fresh"]
    assert [fresh[key] for key in ("faults", "minor-faults", "share")] == ["500", "500", "50"]
    page.choose("counter", "task-clock")
    assert "100% of a core" in page["legend"].text
    page.choose("counter", "faults")
    assert re.search(r"0 /s[\d.]+ [kM]?/s", page["legend"].text)


def test_names_stay_text(run, browser):
    run.script([word for name in HOSTILE for word in ("pairs", name, "1")])
    page = Page.of(run, browser)
    for panel in ("profile", "tree"):
        page.click(f"tab-{panel}")
        assert HOSTILE[2] in page.table(panel)
    page.press(HOSTILE[2], "tree")
    page.click("longest")
    page.click("tab-flame")
    assert page.selected["Call path"] == HOSTILE[2] and page["matches"].text == "1 call"
    assert page.evaluate("document.images.length") == 0


def test_a_long_run_shows_its_shape_its_last_place_and_both_sides_of_the_gap(run, browser):
    run.script("begin <b>main pairs tiny 200000 crash kill", MAX_SIZE="64K", status=-9)
    run.finish()
    page = Page.of(run, browser, address="#panel=profile")
    assert "rank 0: <b>main" in page["status"].text
    assert page.table("profile")["tiny"]["Calls"] == "200,000"
    length = page.range[1]
    page.click("beginning")
    before = page.range
    page.assert_agrees_with_report(run, "--to", page.value("to"), edges=1)
    page.click("end")
    assert 0 == before[0] < before[1] < page.range[0] < page.range[1] == length
    middle = (before[1] + page.range[0]) / 2 / length
    x = GUTTER + middle * (page["minimap"].size["width"] - GUTTER)
    assert re.search("compute .*gap here", page.tooltip("minimap", x, 15), re.S)
    page.drag("minimap", GUTTER + 1, 15, 580)
    assert page.range[1] == pytest.approx(length / 2, rel=0.02)
    assert seconds(page["scope"].text) == pytest.approx(length / 2, rel=0.03)


def test_sampled_functions_are_in_the_flame_graph(run, compiler, browser):
    run(TOOL, "run", workload(compiler), "planted", 500)
    sampled = sum(ns for path, ns in folded(run).items() if ";main;planted;solve;seventy" in path)
    page = Page.of(run, browser, address="#panel=flame&search=seventy")
    total = re.search(r"main: .*?solve: .*?seventy: ≈(.*?),", page["flame"].text, re.S)[1]
    assert seconds(total) == shown(sampled / 1e9)
    assert page["matches"].text == "Only in the flame graph"


def test_a_reading_holds_until_the_next_and_has_its_unit(run, browser):
    with ranks_of(run.folder, 1) as (rank,):
        mode = otf2.MetricMode.ABSOLUTE_POINT
        power = rank.definitions.metric("power", unit="W", metric_mode=mode)
        with rank.visit("main", 0, 1000) as events:
            events.metric(100, power, 250)
            events.metric(500, power, 2000)
    page = Page.of(run, browser, address="#counter=power")
    assert "0 W2 kW" in page["legend"].text
    assert "power: 250 W" in page.tooltip("timeline", page.x_at(0.49), FIRST)
    assert "power: 2 kW" in page.tooltip("timeline", page.x_at(0.99), FIRST)
