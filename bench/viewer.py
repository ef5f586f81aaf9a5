"""The page of papitrace view in headless Chromium, on a long trace and on a wide one."""

from __future__ import annotations

import importlib
import importlib.util
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from measure import BUILD, MPIEXEC, SOURCE, TOOL, compare, heading, run

FIRST_PICTURE = """
    const done = arguments[0];
    new PerformanceObserver((marks) => done(marks.getEntries()[0].startTime))
        .observe({type: "mark", buffered: true});
"""

# Both scripts act once the page has settled.
SETTLED = """
    const done = arguments[arguments.length - 1];
    const frame = () => new Promise(requestAnimationFrame);
    const settled = async () => {
        do await frame(); while (document.querySelector("[aria-busy=true]"));
    };
"""

# Gives the milliseconds of a frame at rest, and of one that pans by six pixels.
PANNING = """
    const canvas = document.getElementById("timeline");
    const timed = async (act) => {
        const start = await frame();
        for (let i = 0; i < 120; i++) act(), await frame();
        return (await frame() - start) / 121;
    };
    const wheel = {deltaX: 6, clientX: 600, clientY: 200, cancelable: true};
    location.hash = arguments[0];
    settled().then(async () => done([
        await timed(() => {}),
        await timed(() => canvas.dispatchEvent(new WheelEvent("wheel", wheel))),
    ]));
"""

# Gives the milliseconds from a change of the range until picture and figures have its detail.
ZOOMING = """
    settled().then(async () => {
        const start = performance.now();
        location.hash = arguments[0];
        await settled();
        done(performance.now() - start);
    });
"""


def measure_page(browser: Any, folder: Path) -> None:
    run(TOOL, "view", folder)
    page = folder / "traces.html"
    compare("The file", "the limit", lambda: (20, page.stat().st_size / 1e6), 1.0, "MB")

    def first_picture() -> tuple[float, float]:
        browser.get("about:blank")
        browser.get(page.as_uri())
        return 1000, browser.execute_async_script(FIRST_PICTURE)

    compare("The first picture", "the limit", first_picture, 1.0, "ms")
    length = float(browser.find_element("id", "to").get_property("value"))

    def panning() -> tuple[float, float]:
        half = f"from={length / 10:.9f}&to={0.6 * length:.9f}"
        resting, moving = browser.execute_async_script(SETTLED + PANNING, half)
        return resting, moving

    compare("A frame while panning", "one at rest", panning, 1.05, "ms")
    measure_server(browser, folder, length)


def measure_server(browser: Any, folder: Path, length: float) -> None:
    command = [str(TOOL), "view", "--serve", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[1:] if server.stdout else []
            if not address:
                return
            browser.get(address[0])

            def slowest_zoom() -> tuple[float, float]:
                ends = (length * (0.3 + share) for share in (0.5, 0.1, 1e-2, 1e-3, 1e-5))
                ranges = (f"from={0.3 * length:.9f}&to={end:.9f}" for end in ends)
                return 200, max(browser.execute_async_script(SETTLED + ZOOMING, r) for r in ranges)

            compare("The slowest of five served zooms", "the limit", slowest_zoom, 1.0, "ms")
        finally:
            server.terminate()


def viewer() -> None:
    if not (MPIEXEC and shutil.which("chromedriver") and importlib.util.find_spec("selenium")):
        print("\nThe viewer is left out: it needs MPI, chromedriver, and a Python with Selenium")
        return
    sys.path.append(str(SOURCE / "tests/scenarios"))
    with tempfile.TemporaryDirectory() as scratch:
        long, wide = Path(scratch) / "long", Path(scratch) / "wide"
        steps = (BUILD / "bench/steps", 240_000, 50)
        run(*MPIEXEC, "-n", 2, *steps, env={"PAPITRACE_OUTPUT": str(long)})
        run(BUILD / "bench/synthesize", wide, 4100)
        run(TOOL, "finish", wide)
        with importlib.import_module("chromium").start() as browser:
            for name, folder in (("50 million events", long), ("4,100 ranks", wide)):
                heading(f"The viewer on {name}")
                measure_page(browser, folder)
