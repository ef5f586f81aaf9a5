"""Reads an archive back with python-otf2, and checks the rules that every trace must follow."""

import os
import re
import subprocess
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import otf2


@dataclass
class Visit:
    """One stay in a region, with all that happened inside it."""

    region: object
    location: object
    start: int
    counters_before: dict
    end: int = 0
    counters_after: dict = field(default_factory=dict)
    attributes: dict = field(default_factory=dict)
    children: list = field(default_factory=list)
    events: list = field(default_factory=list)

    @property
    def name(self):
        return self.region.name

    def count(self, counter):
        return self.counters_after[counter] - self.counters_before[counter]

    def shape(self):
        return self.name + (f"({shape_of(self.children)})" if self.children else "")


def shape_of(visits):
    return " ".join(visit.shape() for visit in visits)


def kind_of(event):
    return type(event).__name__


def rank_of(location):
    return location.group._ref


class Timeline:
    """The events of one location, folded into visits."""

    def __init__(self, location):
        self.location = location
        self.root = Visit(None, location, 0, {})
        self.stack = [self.root]
        self.visits = []
        self.events = []
        self.sample = None
        self.totals = {}
        self.off = False
        self.constructs = []

    def add(self, event):
        assert not self.events or event.time >= self.events[-1].time, "time runs backwards"
        self.events.append(event)
        kind = kind_of(event)
        if kind == "Metric" and event.metric.occurrence != otf2.MetricOccurrence.ASYNCHRONOUS:
            self.sample = event
        elif kind == "Enter":
            visit = Visit(event.region, self.location, event.time, self.take_sample(event))
            visit.attributes = {a.name: v for a, v in (event.attributes or {}).items()}
            self.stack[-1].children.append(visit)
            self.stack.append(visit)
            self.visits.append(visit)
        elif kind == "Leave":
            visit = self.stack.pop()
            assert visit.region is event.region, "regions are not nested"
            visit.end, visit.counters_after = event.time, self.take_sample(event)
            visit.attributes.update({a.name: v for a, v in (event.attributes or {}).items()})
        elif kind == "MeasurementOnOff":
            assert self.off != (event.measurement_mode == otf2.MeasurementMode.OFF)
            self.off = not self.off
        else:
            if kind.startswith(("Mpi", "NonBlocking", "Rma")):
                assert self.stack[-1].region.paradigm == otf2.Paradigm.MPI
            if kind.startswith("Io"):
                assert self.stack[-1].region.paradigm in (otf2.Paradigm.MPI, otf2.Paradigm.NONE)
            self.follow_threads(kind, event)
            self.stack[-1].events.append(event)

    def follow_threads(self, kind, event):
        team = getattr(event, "thread_team", None)
        if kind in ("ThreadFork", "ThreadTeamBegin"):
            assert team is None or self.location in team.group.members
            self.constructs.append(team)
        elif kind in ("ThreadJoin", "ThreadTeamEnd"):
            assert self.constructs.pop() is team, "forks and teams are not nested"

    def take_sample(self, event):
        assert not self.off, "a region begins or ends while recording is off"
        sample, self.sample = self.sample, None
        if sample is None:
            assert not self.totals, "a strict metric is missing"
            return {}
        assert sample is self.events[-2] and sample.time == event.time
        values = dict(zip(sample.metric.members, sample.values))
        if sample.metric.occurrence == otf2.MetricOccurrence.SYNCHRONOUS_STRICT:
            for member, value in values.items():
                if member.metric_mode == otf2.MetricMode.ACCUMULATED_START:
                    assert value >= self.totals.get(member, 0), f"{member.name} falls"
            self.totals = values
        return {member.name: value for member, value in values.items()}


@dataclass(frozen=True)
class Message:
    source: int
    target: int
    tag: int
    size: int
    comm: object = field(compare=False, default=None)


def anchor_facts(anchor):
    """The anchor file's fields and properties, by name."""
    listing = subprocess.run(["otf2-print", "-I", anchor], capture_output=True, check=True)
    text = listing.stdout.decode()
    facts = dict(re.findall(r"^(\w.*?)  +(.*)$", text, re.M))
    facts.update(re.findall(r"^Property name +(.*)\nProperty value +(.*)$", text, re.M))
    return facts


def count_records(anchor):
    """How often each (record, first quoted name) occurs, for traces too long to load."""
    counts = Counter()
    with subprocess.Popen(["otf2-print", anchor], stdout=subprocess.PIPE) as listing:
        for line in listing.stdout:
            parts = line.split(b'"')
            counts[line.partition(b" ")[0], parts[1] if len(parts) > 1 else b""] += 1
    assert listing.returncode == 0
    return Counter({(kind.decode(), name.decode()): n for (kind, name), n in counts.items()})


class Trace:
    """Loading a trace asserts that it is sound. Unless it is `partial`, messages must match."""

    def __init__(self, folder, partial=False, name="traces"):
        self.anchor = str(folder / f"{name}.otf2")
        strict = subprocess.run(
            ["otf2-print", "-Werror", "--silent", self.anchor], capture_output=True, timeout=120
        )
        assert (strict.returncode, strict.stderr) == (0, b"")
        with otf2.reader.open(self.anchor) as reader:
            self.definitions = reader.definitions
            self.timelines = {loc: Timeline(loc) for loc in self.definitions.locations}
            self.events = []
            for location, event in reader.events:
                self.timelines[location].add(event)
                self.events.append((location, event))
        self.clock = self.definitions.clock_properties
        self.facts = anchor_facts(self.anchor)
        self.notices = [v for k, v in self.facts.items() if k.startswith("PAPITRACE::NOTICE")]
        self.check_timelines()
        if not partial:
            self.messages = self.match_messages()
            self.check_collectives()
            self.check_threads()
        if os.environ.get("TRACE_CHECKER"):
            options = ["--partial"] if partial else []
            subprocess.run([os.environ["TRACE_CHECKER"], *options, self.anchor], check=True)

    def check_timelines(self):
        for location, line in self.timelines.items():
            assert line.stack == [line.root] and not line.off, "a region is never left"
            assert not line.constructs, "a fork or team never ends"
            assert len(line.events) == location.number_of_events
            for event in line.events[:1] + line.events[-1:]:
                assert 0 <= event.time - self.clock.global_offset <= self.clock.trace_length

    @staticmethod
    def world_rank(location, comm, rank):
        if comm.group.group_type == otf2.GroupType.COMM_SELF:
            return rank_of(location)
        return rank_of(comm.group.members[rank])

    def match_messages(self):
        sends, receives, open_requests = defaultdict(list), defaultdict(list), {}
        for order, (location, event) in enumerate(self.events):
            kind, me = kind_of(event), rank_of(location)
            request = (me, getattr(event, "request_id", None))
            if kind in ("MpiIsend", "MpiIrecvRequest", "NonBlockingCollectiveRequest"):
                assert request not in open_requests
                open_requests[request] = order
            elif request[1] is not None:
                order = open_requests.pop(request)
            if kind in ("MpiSend", "MpiIsend"):
                peer = self.world_rank(location, event.communicator, event.receiver)
                sends[event.communicator, me, peer, event.msg_tag].append((order, event))
            elif kind in ("MpiRecv", "MpiIrecv"):
                peer = self.world_rank(location, event.communicator, event.sender)
                receives[event.communicator, peer, me, event.msg_tag].append((order, event))
            elif kind == "MpiRequestCancelled":
                for channel in sends.values():
                    channel[:] = [entry for entry in channel if entry[0] != order]
        assert not open_requests, "a request never completes"

        # Both ends may be off by what the trace admits. On a single host that is nothing.
        error_ns = int(self.facts.get("PAPITRACE::CLOCK_ERROR_NS", 0))
        slack = 2 * error_ns * self.clock.timer_resolution / 1e9
        messages = []
        for channel in sends.keys() | receives.keys():
            comm, source, target, tag = channel
            arrivals = sorted(receives[channel], key=lambda entry: entry[0])
            assert len(sends[channel]) == len(arrivals), f"unmatched: {channel[1:]}"
            for (_, sent), (_, received) in zip(sends[channel], arrivals):
                assert sent.msg_length == received.msg_length
                assert sent.time <= received.time + slack, "a message arrives before it is sent"
                messages.append(Message(source, target, tag, sent.msg_length, comm))
        return messages

    def check_collectives(self):
        calls = defaultdict(lambda: defaultdict(Counter))
        for location, event in self.of_kind("MpiCollectiveEnd", "NonBlockingCollectiveComplete"):
            calls[event.communicator][rank_of(location)][str(event.collective_op), event.root] += 1
        for comm, by_rank in calls.items():
            members = [by_rank[rank_of(member)] for member in comm.group.members]
            assert all(member == members[0] for member in members), "members disagree"

    def check_threads(self):
        begun = Counter((e.thread_team, loc) for loc, e in self.of_kind("ThreadTeamBegin"))
        for (team, _), count in begun.items():
            assert all(begun[team, member] == count for member in team.group.members)
        acquired, released = (
            Counter((loc, e.lock_id, e.acquisition_order) for loc, e in self.of_kind(kind))
            for kind in ("ThreadAcquireLock", "ThreadReleaseLock")
        )
        assert acquired == released

    def of_kind(self, *kinds):
        return [(location, event) for location, event in self.events if kind_of(event) in kinds]

    def timeline(self, rank=0, thread=0):
        ranks = len(self.definitions.location_groups)
        (line,) = [t for loc, t in self.timelines.items() if loc._ref == thread * ranks + rank]
        return line

    def shape(self, rank=0, thread=0):
        """The location's call tree, as in "outer(inner inner) next"."""
        return shape_of(self.timeline(rank, thread).root.children)

    def visits(self, name, rank=None):
        return [
            visit
            for location, line in self.timelines.items()
            for visit in line.visits
            if visit.name == name and rank in (None, rank_of(location))
        ]

    def seconds(self, visit):
        return (visit.end - visit.start) / self.clock.timer_resolution

    def region(self, name):
        (region,) = [r for r in self.definitions.regions if r.name == name]
        return region

    @property
    def counters(self):
        return {member.name: member for member in self.definitions.metric_members}

    @property
    def complete(self):
        return self.facts["OTF2::MPI_COMMUNICATION_COMPLETE"] == "true"
