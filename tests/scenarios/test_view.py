"""papitrace view, in a real browser."""

import os
import shutil

import pytest
from harness import TOOL, uninstrumented
from synthetic import ranks_of
from test_report import HOSTILE

webdriver = pytest.importorskip("selenium.webdriver", reason="the page's tests need Selenium")


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium") or not shutil.which("chromedriver"):
        pytest.skip("the page's tests need chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync window-size=1300,900"
    for flag in flags.split() + (["no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument("--" + flag)
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver


class Page:
    def __init__(self, run, browser, *options):
        assert "traces.html" in run(TOOL, "view", *options, run.folder).stdout
        self.path = run.folder / "traces.html"
        self.browser = browser
        browser.get(self.path.as_uri())
        assert [line for line in browser.get_log("browser") if line["level"] == "SEVERE"] == []

    def __getitem__(self, name):
        return self.browser.find_element("id", name)

    def evaluate(self, expression):
        wait = "const done = arguments[0]; requestAnimationFrame(() => done(%s));"
        return self.browser.execute_async_script(wait % expression)

    def point_at(self, name, x, y):
        size = self[name].size
        offsets = (x - size["width"] // 2, y - size["height"] // 2)
        return webdriver.ActionChains(self.browser).move_to_element_with_offset(
            self[name], *offsets
        )

    def tooltip(self, name, x, y):
        self.point_at(name, x, y).perform()
        return self["tooltip"].text

    def color(self, x, y):
        return self.evaluate(
            f"[...timeline.canvas.getContext('2d').getImageData({x}, {y}, 1, 1).data]"
        )


def test_the_page_shows_the_trace_and_answers_to_the_user(run, browser):
    with ranks_of(run.folder, 2, ["cycles"]) as (first, second):
        with first.visit("main", 0, 1000, ([0], [4000])):
            first.work("solve", 100, 500)
            first.send(800, 1, size=64)
        second.receive(0, 801, 0, size=64)
    page = Page(run, browser)
    assert not page["summarised"].is_displayed()
    assert "a late sender" in page["findings"].text
    assert "solve 1 400 ms 400 ms" in page["profile"].text
    assert page.tooltip("timeline", 450, 48).splitlines() == [
        *("solve", "400 ms, from 0.100000 s", "cycles: 4,000 per second")
    ]
    arrow = page.evaluate("130 + 800.5e6 * timeline.pixelsPerNs")
    assert "64 bytes from rank 0 to rank 1" in page.tooltip("timeline", round(arrow), 70)
    assert page.tooltip("matrix", 250, 60) == "rank 0 to rank 1: 1 messages, 64 bytes"

    main_before, solve_before = page.color(450, 26), page.color(450, 42)
    page["search"].send_keys("SOL")
    assert page["matches"].text == "1 visits"
    assert page.color(450, 26) != main_before and page.color(450, 42) == solve_before

    page["timeline"].send_keys("+")
    assert page.evaluate("timeline.to - timeline.from") == pytest.approx(0.5e9)
    start = page.evaluate("timeline.from")
    page.point_at("timeline", 600, 30).click_and_hold().move_by_offset(-100, 0).release().perform()
    assert page.evaluate("timeline.from") > start
    page["reset"].click()
    assert page.evaluate("byId('range').textContent") == "--from 0.000000 --to 1.000000"


@uninstrumented
def test_the_profile_has_the_runs_formulas(run, browser):
    run.script("touch warm 1 touch fresh 500", EVENTS="share=100*faults/(faults + minor-faults)")
    heading, *rows = Page(run, browser)["profile"].text.splitlines()
    (fresh,) = [row for row in rows if row.startswith("fresh")]
    assert heading.endswith("faults minor-faults share") and fresh.endswith(" 500 500 50")


def test_names_stay_text(run, browser):
    run.script([word for name in HOSTILE for word in ("pairs", name, "1")])
    page = Page(run, browser)
    assert HOSTILE[2] in page["profile"].text
    assert page.evaluate("document.images.length") == 0


def test_a_large_trace_is_summarised_and_a_range_is_not(run, browser):
    run.script("begin main repeat 400000 { begin step pairs tiny 2 end step } end main")
    page = Page(run, browser)
    assert "summarised" in page["summarised"].text
    assert page.path.stat().st_size < 20e6
    assert page.evaluate("timeline.search('tiny')") == 800000
    middle = page.evaluate("timeline.data.length") / 2e9
    page = Page(run, browser, "--from", middle, "--to", middle * 1.1)
    assert not page["summarised"].is_displayed()


def test_a_long_run_shows_its_shape_its_last_place_and_both_sides_of_the_gap(run, browser):
    run.script("begin <b>main pairs tiny 200000 crash kill", MAX_SIZE="64K", status=-9)
    run.finish()
    page = Page(run, browser)
    assert "rank 0: <b>main" in page["status"].text and "200,000" in page["profile"].text
    assert "compute 100%" in page.tooltip("shape", 300, 40)
    page["beginning"].click()
    before = page.evaluate("[timeline.from, timeline.to]")
    page["end"].click()
    after = page.evaluate("[timeline.from, timeline.to]")
    assert (
        0
        == before[0]
        < before[1]
        < after[0]
        < after[1]
        == pytest.approx(page.evaluate("timelineData.length"))
    )
