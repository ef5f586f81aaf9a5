"""papitrace view on more than a page holds, and papitrace view --serve."""

import http.client
import json
import re
import signal
import socket
import subprocess
import urllib.parse

import pytest
from harness import BUILD, TIMEOUT, TOOL, runnable, slow
from pages import AXIS, DOWN, ENTER, GUTTER, Page
from synthetic import ranks_of

needs_server = pytest.mark.skipif(
    not BUILD.microhttpd, reason="papitrace was built without libmicrohttpd"
)


@pytest.fixture
def serve(run):
    servers = []

    def start(*options):
        command = runnable(TOOL, "view", "--serve", *options, run.folder)
        servers.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return re.fullmatch(r"Open (\S+)\n", servers[-1].stdout.readline())[1]

    yield start
    for server in servers:
        server.send_signal(signal.SIGTERM)
        server.communicate(timeout=TIMEOUT)
        assert server.returncode == 0


def fetch(url, method="GET"):
    parts = urllib.parse.urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=TIMEOUT)
    connection.request(method, f"{parts.path}?{parts.query}")
    answer = connection.getresponse()
    return answer.status, answer.read().decode()


def steps(run, count):
    run.script(
        f"begin main repeat {count} {{ begin step pairs tiny 2 end step }} pairs rare 1"
        f" repeat {count} {{ begin step pairs tiny 2 end step }} end main"
    )


def test_a_file_sums_what_it_cannot_hold_and_loses_no_match(run, browser):
    steps(run, 200_000)
    page = Page.of(run, browser)
    assert (run.folder / "traces.html").stat().st_size < 20e6
    assert "Short visits are summed" in page["omissions"].text
    page.assert_agrees_with_report(run)
    page.type("search", "tiny")
    assert page["matches"].text == "800,000 calls"
    page.type("search", "rare")
    assert "882255" in page.colors(GUTTER, AXIS + 64, page["timeline"].size["width"] - GUTTER)


@needs_server
def test_a_served_page_has_every_visit(run, browser, serve):
    steps(run, 100_000)
    page = Page(browser, serve())
    page.type("search", "rare" + ENTER)
    start = float(page.selected["Start"].split()[0])
    page.go(f"#from={start / 2:.9f}&to={start - 1e-8:.9f}&search=tiny")
    page.assert_agrees_with_report(
        run, "--from", page.value("from"), "--to", page.value("to"), edges=2
    )
    page.click("next")
    assert page.selected["Call path"] == "main › step › tiny" and "Sum of" not in page.selected
    page.go(f"#from={start / 2:.9f}&to={start / 2 + 1e-5:.9f}")
    assert page["omissions"].text == ""


@needs_server
def test_a_served_zoom_has_what_began_long_before_it(run, browser, serve):
    with ranks_of(run.folder, 2) as (first, second):
        for number in range(200):
            first.send(number, 1, tag=number)
            second.receive(1000 + 10 * number, 1005 + 10 * number, 0, tag=number)
    page = Page(browser, serve() + "#from=0.9&to=0.9001")
    page["scroller"].send_keys(DOWN + ".")
    page.settle()
    assert page.selected["Start"] == "1 s" and "tag 0," in page["selection"].text


@slow
@needs_server
def test_a_served_zoom_draws_equal_ranks_alike(run, browser, serve):
    with ranks_of(run.folder, 150) as ranks:
        for rank in ranks:
            for number in range(200):
                rank.work(f"r{number}", number, number + 1)
    page = Page(browser, serve() + "#from=0.0001&to=0.2")
    top, bottom = (page.colors(GUTTER, AXIS + y, 1000) for y in (0, 2 * 149))
    assert top == bottom and len(set(top)) > 5 and "not drawn" not in page["omissions"].text


@needs_server
def test_the_server_answers_only_on_loopback_and_under_its_token(run, serve):
    run.script("pairs secret 3")
    url, other = serve(), serve()
    origin, port, token = re.fullmatch(r"(http://127.0.0.1:(\d+))/(\w{32})/", url).groups()
    with open("/proc/net/tcp") as sockets:
        listening = [line.split()[1] for line in sockets if line.split()[3] == "0A"]
    assert [one for one in listening if one.endswith(f":{int(port):04X}")] == [
        f"0100007F:{int(port):04X}"
    ]
    assert token not in other and "secret" in fetch(url)[1] and "secret" in fetch(url[:-1])[1]
    for path in ("/", "/excerpt?from=0&to=1", f"/{token[:-1]}/", "/" + other[-33:]):
        status, text = fetch(origin + path)
        assert status == 403 and "whole address" in text
    assert fetch(url + "absent")[0] == 404 and fetch(url, "DELETE")[0] == 405
    for query in (
        "",
        "from=2&to=1",
        "from=nan&to=1",
        "from=0&to=1&ranks=1",
        "from=0&to=1&regions=x",
    ):
        assert fetch(f"{url}excerpt?{query}")[0] == 400
    assert json.loads(fetch(f"{url}excerpt?from=0&to=1e18&ranks=0")[1])["series"]


@needs_server
def test_a_port_that_is_taken_is_named(run):
    run.script("pairs a 1")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = run(TOOL, "view", "--serve", "--port", port, run.folder, status=1)
    assert f"port {port}" in refused.stderr and "another --port" in refused.stderr
    assert "goes with --serve" in run(TOOL, "view", "--port", port, run.folder, status=2).stderr


@slow
@pytest.mark.parametrize("count, calls", [(330, "331 calls"), (450, r"≈\d+ calls")])
def test_more_call_paths_than_a_page_holds(run, browser, count, calls):
    with ranks_of(run.folder, 1) as (rank,):
        for outer in range(count):
            with rank.visit(f"r{outer}", 1000 * outer, 1000 * outer + 900):
                for inner in range(count):
                    rank.work(f"r{inner}", 1000 * outer + 2 * inner, 1000 * outer + 2 * inner + 1)
    page = Page.of(run, browser, address="#panel=profile&search=r329")
    assert (run.folder / "traces.html").stat().st_size < 20e6
    assert "lightest call paths are not drawn" in page["omissions"].text
    assert re.fullmatch(calls, page["matches"].text)
