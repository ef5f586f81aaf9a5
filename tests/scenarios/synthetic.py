"""Writes traces with exactly known contents, through python-otf2. A tick is a millisecond."""

from contextlib import contextmanager

import otf2

MPI = otf2.Paradigm.MPI
NO_ROOT = 2**32 - 1


class Rank:
    def __init__(self, archive, location, world, metric):
        self.archive = archive
        self.definitions = archive.definitions
        self.events = archive.event_writer_from_location(location)
        self.world = world
        self.metric = metric

    @contextmanager
    def visit(self, name, start, end, counts=(None, None)):
        paradigm = MPI if name.startswith("MPI_") else otf2.Paradigm.USER
        region = self.definitions.region(name, paradigm=paradigm)
        if counts[0]:
            self.events.metric(start, self.metric, counts[0])
        self.events.enter(start, region)
        yield self.events
        if counts[1]:
            self.events.metric(end, self.metric, counts[1])
        self.events.leave(end, region)

    def work(self, name, start, end, counts=(None, None)):
        with self.visit(name, start, end, counts):
            pass

    def send(self, start, to, size=8, tag=0):
        with self.visit("MPI_Send", start, start + 1) as events:
            events.mpi_send(start, to, self.world, tag, size)

    def receive(self, start, end, source, size=8, tag=0):
        with self.visit("MPI_Recv", start, end) as events:
            events.mpi_recv(end, source, self.world, tag, size)

    def collective(self, name, start, end, root=NO_ROOT, comm=None, operation=None, size=0):
        with self.visit("MPI_" + name, start, end) as events:
            events.mpi_collective_begin(start)
            code = getattr(otf2.CollectiveOp, (operation or name).upper())
            events.mpi_collective_end(end, code, comm or self.world, root, size, size)

    def thread(self, name, process):
        location = self.definitions.location(name, group=process)
        return Rank(self.archive, location, self.world, self.metric)

    def comm_of(self, name, members):
        group = self.definitions.group(name, otf2.GroupType.COMM_GROUP, MPI, members=members)
        return self.definitions.comm(name, group)


@contextmanager
def ranks_of(folder, count, counters=(), ticks_per_second=1000):
    with otf2.writer.open(str(folder), timer_resolution=ticks_per_second) as archive:
        definitions = archive.definitions
        node = definitions.system_tree_node("node")
        locations = [
            definitions.location(
                "thread", group=definitions.location_group(f"rank {r}", system_tree_parent=node)
            )
            for r in range(count)
        ]
        definitions.group("all", otf2.GroupType.COMM_LOCATIONS, MPI, members=locations)
        group = definitions.group("world", otf2.GroupType.COMM_GROUP, MPI, members=range(count))
        world = definitions.comm("world", group)
        members = [
            definitions.metric_member(
                name, metric_mode=otf2.MetricMode.ACCUMULATED_START, value_type=otf2.Type.UINT64
            )
            for name in counters
        ]
        metric = definitions.metric_class(members) if members else None
        yield [Rank(archive, location, world, metric) for location in locations]
