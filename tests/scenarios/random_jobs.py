"""Makes up MPI jobs, and works out their waits and critical path tick by tick.

The job knows who depends on whom, as it made them so. It matches nothing, unlike the report.
"""

import random
from collections import Counter
from dataclasses import dataclass, field

import otf2
from synthetic import NO_ROOT, ranks_of

KINDS = ("late_sender", "collective", "late_receiver")
CLOCK = 10**9  # Real clocks do not start with the job.
OUTSIDE = "(outside regions)"


@dataclass
class Call:
    name: str
    start: int
    end: int
    needs: list = field(default_factory=list)  # of (kind, when it was met, by which rank)
    records: list = field(default_factory=list)  # of (method of the writer, time, arguments)


@dataclass
class Request:
    need: tuple
    blocks: bool
    record: tuple


class Job:
    def __init__(self, seed, folder, steps):
        self.random = random.Random(seed)
        self.size = self.random.randint(2, 5)
        self.calls = [[Call("start", 0, r + self.size)] for r in range(self.size)]
        self.open = [[] for _ in range(self.size)]
        self.requests = 0
        with ranks_of(folder, self.size) as ranks:
            some = self.random.sample(range(self.size), self.random.randint(2, self.size))
            everyone = list(range(self.size))
            self.comms = [(ranks[0].world, everyone), (ranks[0].comm_of("some", some), some)]
            for _ in range(steps):
                self.random.choice([self.message] * 3 + [self.collective, self.wait, self.work])()
            for rank in everyone:
                self.complete(rank, self.open[rank])
            self.write(ranks)

    def after(self, rank, time, most=3):
        """No two ranks share a moment, so no wait has two causes."""
        return (time // self.size + self.random.randint(1, most)) * self.size + rank

    def begin(self, rank, name):
        start = self.after(rank, self.calls[rank][-1].end)
        self.calls[rank].append(Call(name, start, self.after(rank, start)))
        return self.calls[rank][-1]

    def work(self):
        rank = self.random.randrange(self.size)
        call = self.begin(rank, self.random.choice("abc"))
        call.end = self.after(rank, call.end, 30)

    def end_with(self, rank, call, requests):
        for request in requests:
            call.needs += [request.need] if request.need else []
            if request.need and request.blocks:
                call.end = max(call.end, self.after(rank, request.need[1]))
        call.records += [(r.record[0], call.end, r.record[1:]) for r in requests if r.record]

    def post(self, rank, call, method, *arguments):
        self.requests += 1
        call.records.append((method, call.start, (*arguments, self.requests)))
        return self.requests

    def message(self):
        comm, members = self.random.choice(self.comms)
        source, target = self.random.sample(range(len(members)), 2)
        sender, receiver, tag = members[source], members[target], self.random.randrange(2)
        send = self.begin(sender, self.random.choice(["MPI_Send", "MPI_Isend"]))
        receive = self.begin(receiver, self.random.choice(["MPI_Recv", "MPI_Irecv"]))

        need, is_large = ("late_receiver", receive.start, receiver), self.random.random() < 0.5
        if send.name == "MPI_Send":
            send.records.append(("mpi_send", send.start, (target, comm, tag, 8)))
            self.end_with(sender, send, [Request(need, is_large, None)])
        else:
            number = self.post(sender, send, "mpi_isend", target, comm, tag, 8)
            self.open[sender].append(Request(need, is_large, ("mpi_isend_complete", number)))

        need = ("late_sender", send.start, sender)
        if receive.name == "MPI_Recv":
            record = ("mpi_recv", source, comm, tag, 8)
            self.end_with(receiver, receive, [Request(need, True, record)])
        else:
            number = self.post(receiver, receive, "mpi_irecv_request")
            record = ("mpi_irecv", source, comm, tag, 8, number)
            self.open[receiver].append(Request(need, True, record))

    def collective(self):
        comm, members = self.random.choice(self.comms)
        name = self.random.choice(["allreduce", "bcast", "reduce", "scan"])
        is_blocking = self.random.random() < 0.6
        root = self.random.randrange(len(members)) if name in ("bcast", "reduce") else NO_ROOT
        title = "MPI_" + (name if is_blocking else "i" + name).capitalize()
        calls = [self.begin(rank, title) for rank in members]
        arrivals = [(call.start, rank) for call, rank in zip(calls, members)]
        for place, (call, rank) in enumerate(zip(calls, members)):
            awaited = {
                "allreduce": arrivals,
                "bcast": arrivals[root : root + 1],
                "reduce": arrivals * (place == root),
                "scan": arrivals[:place],
            }[name]
            need = ("collective", *max(awaited)) if awaited else None
            fields = (getattr(otf2.CollectiveOp, name.upper()), comm, root, 0, 0)
            if is_blocking:
                self.end_with(rank, call, [Request(need, True, ("mpi_collective_end", *fields))])
            else:
                number = self.post(rank, call, "non_blocking_collective_request")
                record = ("non_blocking_collective_complete", *fields, number)
                self.open[rank].append(Request(need, True, record))

    def wait(self):
        rank = self.random.randrange(self.size)
        self.complete(rank, [r for r in self.open[rank] if self.random.random() < 0.7])

    def complete(self, rank, requests):
        self.end_with(rank, self.begin(rank, "MPI_Waitall"), requests)
        self.open[rank] = [request for request in self.open[rank] if request not in requests]

    def write(self, ranks):
        for rank, calls in zip(ranks, self.calls):
            for call in calls:
                with rank.visit(call.name, CLOCK + call.start, CLOCK + call.end) as events:
                    for method, time, arguments in call.records:
                        getattr(events, method)(CLOCK + time, *arguments)

    def state(self, rank, tick):
        """The region that a rank is in, and what it waits for, or None."""
        for index, call in enumerate(self.calls[rank]):
            if not call.start <= tick < call.end:
                continue
            for kind in KINDS:
                unmet = [n for n in call.needs if n[0] == kind and tick < n[1] < call.end]
                if unmet:
                    _, ready, cause = max(unmet)
                    later = [n for c in self.calls[rank][index + 1 :] for n in c.needs]
                    overtaken = any(n[0] == kind == "late_sender" and n[1] < ready for n in later)
                    return call.name, ("wrong_order" if overtaken else kind, ready, cause)
            return call.name, None
        return OUTSIDE, None

    def solve(self):
        """Each wait's ticks by rank, call, pattern, end and cause; and the critical path's ticks.

        Every rank carries forward the longest chain of work that leads to it.
        """
        waits, chains = Counter(), [Counter() for _ in range(self.size)]
        end, last = max((calls[-1].end, rank) for rank, calls in enumerate(self.calls))
        for tick in range(end):
            states = [self.state(rank, tick) for rank in range(self.size)]
            for rank, (name, wait) in enumerate(states):
                if wait:
                    waits[(rank, name, *wait)] += 1
                else:
                    chains[rank][name] += 1
            for rank, (_, wait) in enumerate(states):
                if wait and wait[1] == tick + 1:
                    chains[rank] = chains[wait[2]].copy()
        assert sum(chains[last].values()) == end
        return waits, chains[last]
