"""Drives the page of papitrace view as a user does, and reads what it shows."""

import contextlib
import json
import re
import urllib.parse

import pytest
from harness import TOOL, wait_until

with contextlib.suppress(ImportError):
    from selenium import webdriver

GUTTER, AXIS = 112, 20
UNITS = {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1}
ENTER, ESCAPE, TAB, HOME, SHIFT, CONTROL, ALT = "\ue007\ue00c\ue004\ue011\ue008\ue009\ue00a"
LEFT, UP, RIGHT, DOWN, RELEASE = "\ue012\ue013\ue014\ue015\ue000"


def seconds(text):
    amount, unit = text.split()[:2]
    return float(amount.replace(",", "")) * UNITS[unit]


def shown(value):
    """The page gives times to three digits."""
    return pytest.approx(value, rel=0.006, abs=2e-8)


class Page:
    def __init__(self, browser, url, size=(1300, 900)):
        self.browser, self.url = browser, url
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        browser.get("about:blank")
        browser.get_log("browser")
        browser.get(url)
        self.settle()

    @classmethod
    def of(cls, run, browser, *options, address="", **settings):
        assert "traces.html" in run(TOOL, "view", *options, run.folder).stdout
        return cls(browser, (run.folder / "traces.html").as_uri() + address, **settings)

    def evaluate(self, expression, *arguments):
        return self.browser.execute_script(f"return {expression}", *arguments)

    def settle(self):
        """The page is busy until its figures are those of its state."""
        after_a_frame = """const done = arguments[0];
            const isBusy = () => Boolean(document.querySelector("[aria-busy=true]"));
            requestAnimationFrame(() => setTimeout(() => done(isBusy())))"""

        def is_settled():
            is_busy = self.browser.execute_async_script(after_a_frame)
            assert [
                line for line in self.browser.get_log("browser") if "error" in str(line).lower()
            ] == []
            return not is_busy

        wait_until(is_settled)

    def __getitem__(self, name):
        return self.browser.find_element("id", name)

    def go(self, address):
        self.browser.get(self.url.partition("#")[0] + address)
        self.settle()

    def click(self, name):
        self[name].click()
        self.settle()

    def press(self, text, inside):
        """Clicks the first button there whose text starts with this."""
        buttons = "[...arguments[0].querySelectorAll('button')]"
        self.evaluate(
            f"{buttons}.find((one) => one.textContent.startsWith(arguments[1]))", self[inside], text
        ).click()
        self.settle()

    def type(self, name, text):
        self[name].send_keys(CONTROL + "a" + RELEASE + text)
        self.settle()

    def keys(self, keys):
        for key in [keys] if RELEASE in keys else keys:
            self.browser.switch_to.active_element.send_keys(key)
            self.settle()

    def choose(self, name, text):
        self[name].find_element("xpath", f"option[.='{text}']").click()
        self.settle()

    def value(self, name):
        return self[name].get_property("value")

    @property
    def range(self):
        return float(self.value("from")), float(self.value("to"))

    @property
    def address(self):
        return dict(urllib.parse.parse_qsl(self.browser.current_url.partition("#")[2]))

    def table(self, name):
        """By the text of each row's first cell, and then by heading."""
        heading, *rows = self.evaluate(
            "[...arguments[0].querySelectorAll('tr')]"
            ".map((row) => [...row.cells].map((cell) => cell.textContent))",
            self[name],
        )
        return {row[0]: dict(zip(heading, row)) for row in rows}

    @property
    def selected(self):
        terms = self.evaluate(
            "[...arguments[0].querySelectorAll('dt, dd')].map((one) => one.textContent)",
            self["selection"],
        )
        return dict(zip(terms[::2], terms[1::2]))

    def x_at(self, time):
        start, end = self.range
        return GUTTER + (time - start) / (end - start) * (self["timeline"].size["width"] - GUTTER)

    def point_at(self, name, x, y):
        corner = self[name].rect
        actions = webdriver.ActionChains(self.browser, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(
            round(corner["x"] + x), round(corner["y"] + y)
        )
        return actions

    def click_at(self, name, x, y):
        self.point_at(name, x, y).click().perform()
        self.settle()

    def drag(self, name, x, y, across):
        self.point_at(name, x, y).click_and_hold().move_by_offset(across, 0).release().perform()
        self.settle()

    def tooltip(self, name, x, y):
        self.point_at(name, x, y).perform()
        return self["tooltip"].text

    def colors(self, x, y, width=1, height=1, name="timeline"):
        image = f"getImageData({int(x)}, {int(y)}, {int(width)}, {int(height)})"
        values = self.evaluate(f"[...arguments[0].getContext('2d').{image}.data]", self[name])
        return ["%02x%02x%02x" % tuple(values[at:][:3]) for at in range(0, len(values), 4)]

    def assert_agrees_with_report(self, run, *options, edges=0):
        """The page counts in nanoseconds. If the trace's clock is finer, then at each of the
        range's `edges` a visit may fall on the other side."""
        report = json.loads(run(TOOL, "report", "--format", "json", *options, run.folder).stdout)
        self.click("tab-profile")
        profile = self.table("profile")
        outside = profile.pop("(outside regions)", {"Exclusive": "0 s"})
        assert seconds(outside["Exclusive"]) == shown(report["outside_regions"]["seconds"])
        assert set(profile) == {region["name"] for region in report["regions"]}
        for region in report["regions"]:
            row = profile[region["name"]]
            assert abs(int(row["Calls"].replace(",", "")) - region["calls"]) <= edges
            assert seconds(row["Inclusive"]) == shown(region["inclusive_seconds"])
            assert seconds(row["Exclusive"]) == shown(region["exclusive_seconds"])
            most = region["per_rank"]["exclusive_seconds"]["max"]
            assert seconds(row["Most on a rank"]) == shown(most)
        self.click("tab-messages")
        count = re.match(r"[\d,]*", self["traffic"].text)[0] or "0"
        assert count == f"{report['messages']:,}"
        self.click("tab-findings")
        efficiency, waited = re.search(
            r"efficiency ([\d.]+)%.*waited (.*) in all", self["losses"].text
        ).groups()
        assert float(efficiency) == pytest.approx(100 * report["efficiency"]["parallel"], abs=0.51)
        assert seconds(waited) == shown(sum(report["wait_seconds"].values()))
