"""Reads what papitrace report says of a whole run."""

import csv
import json

from harness import TOOL

# The smallest budget. Its timeline is short enough to load.
TIGHT = {"MAX_SIZE": "64K"}
GAP_NOTICE = "keeps only its beginning and its end"


def report_of(run, *options, folder=None):
    return json.loads(run(TOOL, "report", "--format=json", *options, folder or run.folder).stdout)


def table_of(run, table, *options, folder=None):
    command = (TOOL, "export", "--format=csv", "--table", table, *options, folder or run.folder)
    return list(csv.DictReader(run(*command).lines))


def calls_of(report):
    return {region["name"]: region["calls"] for region in report["regions"]}


def tree_of(report, *keys):
    """Those values of each call path, by the path's names."""
    paths = {None: ()}
    for node in report["call_tree"]:
        paths[node["id"]] = (*paths[node["parent"]], node["name"])
    return {paths[n["id"]]: tuple(n[key] for key in keys or ["calls"]) for n in report["call_tree"]}


def gap_of(timeline):
    """The times of a timeline's longest stretch with recording off."""
    times = [e.time for e in timeline.events if type(e).__name__ == "MeasurementOnOff"]
    return max(zip(times[::2], times[1::2]), key=lambda pair: pair[1] - pair[0])
