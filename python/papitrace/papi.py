"""Counting with PAPI, without a trace. Only the hl_ functions record into one."""

from __future__ import annotations

import contextlib
import os
import threading
from typing import Any, Callable, Iterator, NamedTuple, TypeVar

from . import _native, _papi
from ._native import region_begin as hl_region_begin
from ._native import region_end_overlapping as hl_region_end
from ._native import region_sample as hl_read

__all__ = [
    "Component",
    "ConflictError",
    "Event",
    "EventSet",
    "NotPermittedError",
    "PapiError",
    "Rate",
    "StateError",
    "UnavailableError",
    "UnknownEventError",
    "components",
    "epc",
    "event_info",
    "events",
    "executable_info",
    "flips",
    "flops",
    "hardware_info",
    "hl_read",
    "hl_region_begin",
    "hl_region_end",
    "hl_stop",
    "ipc",
    "memory_info",
    "query_event",
    "real_cycles",
    "real_nsec",
    "stop_rate",
    "virtual_cycles",
    "virtual_nsec",
]

Result = TypeVar("Result")
FIRST_PRESET, PRESET_COUNT, FIRST_NATIVE = -(2**31), 128, 2**30
ENUMERATE_NEXT, ENUMERATE_FIRST = 0, 1
DOMAINS = {"user": 1, "kernel": 2, "both": 3}


class PapiError(_native.Error):
    """`code` is PAPI's return code, and `subject` names the events."""

    remedy = "papitrace doctor checks this machine"

    def __init__(self, subject: str, cause: str, code: int) -> None:
        super().__init__(subject, cause, code)
        self.subject, self.cause, self.code = subject, cause, code

    def __str__(self) -> str:
        return f"{self.subject}: {self.cause}. {self.remedy}"


class UnknownEventError(PapiError):
    remedy = "papitrace.papi.events() lists the names, and components() says which are disabled"


class UnavailableError(PapiError):
    remedy = "This machine cannot count it; events(available=True) lists what it can"


class ConflictError(PapiError):
    remedy = "Count it in another run, or use EventSet(multiplex=True)"


class NotPermittedError(PapiError):
    remedy = "Ask for a lower kernel.perf_event_paranoid; papitrace doctor says more"


class StateError(PapiError):
    remedy = "Only a running set can be read or stopped, and a thread runs one set for a component"


class _OptionUnavailableError(UnavailableError):
    remedy = "Leave out multiplexing, attaching and the domain on this machine"


ERRORS: dict[int, type[PapiError]] = {
    **{code: UnavailableError for code in (-4, -7, -17, -18, -25)},
    **{code: ConflictError for code in (-8, -23)},
    **{code: StateError for code in (-9, -10, -11)},
    -15: NotPermittedError,
}


def _call(subject: str, function: Callable[..., Result], *arguments: object) -> Result:
    try:
        return function(*arguments)
    except _papi.Failure as failure:
        code, cause = failure.args
        if function is _papi.code_of:
            raise UnknownEventError(subject, cause, code) from None
        raise ERRORS.get(code, PapiError)(subject, cause, code) from None


def _code_of(name: str) -> int:
    return _call(name, _papi.code_of, name)


class EventSet:
    """Events of one component, counted together on the thread that starts them.

    A with block starts and stops the set, and leaves the counts in `values`.
    """

    def __init__(self, *names: str, multiplex: bool = False, domain: str = "user") -> None:
        self._handle: int | None = None
        self.names: list[str] = []
        self.values: dict[str, int] = {}
        self.running = False
        self._runs_on = (0, 0)
        self._handle = _call("a new event set", _papi.create)
        if names:
            self._do(
                _papi.assign, _call(names[0], _papi.event, _code_of(names[0]))[3], about=names[0]
            )
        if multiplex:
            self.multiplex()
        if domain != "user":
            self.set_domain(domain)
        self.add(*names)

    def _do(self, function: Callable[..., Result], *arguments: int, about: str = "") -> Result:
        subject = about or ", ".join(self.names) or "an empty event set"
        if self._handle is None:
            raise StateError(subject, "The event set is closed", -11)
        return _call(subject, function, self._handle, *arguments)

    def _configure(self, function: Callable[..., int], *arguments: int) -> None:
        """PAPI takes options only once it knows the component, which by default is the CPU's."""
        if not self.names:
            with contextlib.suppress(PapiError):
                self._do(_papi.assign, 0)
        try:
            self._do(function, *arguments)
        except UnavailableError as error:
            cause = "PAPI tries each option on a hardware counter, and refuses this one"
            raise _OptionUnavailableError(error.subject, cause, error.code) from None

    def add(self, *names: str) -> None:
        for name in names:
            self._do(_papi.add, _code_of(name), about=name)
            self.names.append(name)

    def remove(self, *names: str) -> None:
        for name in names:
            if name not in self.names:
                raise UnknownEventError(name, "It is not in this event set", -1)

            # After losing an earlier event, PAPI goes on counting that one in a later one's place.
            later = self.names[self.names.index(name) :]
            for last in reversed(later):
                self._do(_papi.remove, _code_of(last), about=last)
                self.names.pop()
            self.add(*later[1:])

    def multiplex(self) -> None:
        self._configure(_papi.multiplex)

    def set_domain(self, domain: str) -> None:
        if domain not in DOMAINS:
            raise ValueError(f"the domain is one of {', '.join(DOMAINS)}, not {domain!r}")
        self._configure(_papi.domain, DOMAINS[domain])

    def attach(self, task: int) -> None:
        """Counts another process or thread, by its id."""
        self._configure(_papi.attach, task)

    def detach(self) -> None:
        self._do(_papi.attach, 0)

    def start(self) -> None:
        self._do(_papi.start)
        self.running = True
        self._runs_on = os.getpid(), threading.get_ident()

    def read(self) -> dict[str, int]:
        return dict(zip(self.names, self._do(_papi.read)))

    def accumulate(self, totals: dict[str, int] | None = None) -> dict[str, int]:
        """Returns `totals` plus the counts, and sets the counters to zero."""
        counts = zip(self.names, self._do(_papi.accumulate))
        return {name: (totals or {}).get(name, 0) + count for name, count in counts}

    def reset(self) -> None:
        self._do(_papi.reset)

    def stop(self) -> dict[str, int]:
        self.values = dict(zip(self.names, self._do(_papi.stop)))
        self.running = False
        return self.values

    def close(self) -> None:
        if self._handle is not None:
            if self.running:
                self.stop()
            self._do(_papi.destroy)
            self._handle = None

    def __enter__(self) -> EventSet:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self.running:
            self.stop()

    def __del__(self) -> None:
        # Stopping a set that a forked child has inherited would freeze the parent's counters.
        with contextlib.suppress(Exception):
            if not self.running or self._runs_on == (os.getpid(), threading.get_ident()):
                self.close()


class Component(NamedTuple):
    name: str
    description: str
    disabled_reason: str
    counters: int


class Event(NamedTuple):
    name: str
    description: str
    unit: str
    component: str


def components() -> list[Component]:
    return [Component(*_papi.component(index)) for index in range(_papi.component_count())]


def _describe(subject: str, code: int) -> Event:
    name, description, unit, component = _call(subject, _papi.event, code)
    return Event(name, description, unit, _papi.component(max(component, 0))[0])


def event_info(name: str) -> Event:
    return _describe(name, _code_of(name))


def query_event(name: str) -> bool:
    """Whether the event can really be counted here, found by trying."""
    try:
        EventSet(name).close()
    except PapiError:
        return False
    return True


def _codes() -> Iterator[int]:
    yield from range(FIRST_PRESET, FIRST_PRESET + PRESET_COUNT)
    for index, component in enumerate(components()):
        code, step = FIRST_NATIVE, ENUMERATE_FIRST
        with contextlib.suppress(_papi.Failure):
            while not component.disabled_reason:
                code, step = _papi.next_event(code, step, index), ENUMERATE_NEXT
                yield code


def events(component: str | None = None, available: bool = False) -> list[Event]:
    """Presets, then each component's native events."""
    found = []
    for code in list(_codes()):
        with contextlib.suppress(PapiError):
            found.append(_describe("", code))
    found = [event for event in found if event.name and component in (None, event.component)]
    return [event for event in found if not available or query_event(event.name)]


def hardware_info() -> dict[str, Any]:
    return _call("hardware information", _papi.hardware)


def executable_info() -> dict[str, Any]:
    return _call("executable information", _papi.executable)


def memory_info() -> dict[str, int]:
    """This process's memory, in KiB."""
    return _call("memory information", _papi.memory)


def real_nsec() -> int:
    return _papi.timers()[0]


def virtual_nsec() -> int:
    """The time that this thread has run on a CPU."""
    return _papi.timers()[1]


def real_cycles() -> int:
    return _papi.timers()[2]


def virtual_cycles() -> int:
    return _papi.timers()[3]


class Rate(NamedTuple):
    """Since the call before; the first call starts counting, and gives zeros."""

    real_seconds: float
    cpu_seconds: float
    events: int
    rate: float


_rates = threading.local()


def _rate(*names: str) -> Rate:
    real, virtual = real_nsec(), virtual_nsec()
    earlier = getattr(_rates, "earlier", None)
    if earlier is None or earlier[0].names != list(names):
        stop_rate()
        counters = EventSet(*names)
        counters.start()
        _rates.earlier = counters, real, virtual
        return Rate(0.0, 0.0, 0, 0.0)
    counters, real_before, virtual_before = earlier
    count, *cycles = counters.accumulate().values()
    _rates.earlier = counters, real, virtual
    cpu_seconds = (virtual - virtual_before) / 1e9
    divisor = cycles[0] if cycles else cpu_seconds * 1e6
    return Rate((real - real_before) / 1e9, cpu_seconds, count, count / divisor if divisor else 0.0)


def stop_rate() -> None:
    if getattr(_rates, "earlier", None):
        _rates.earlier[0].close()
    _rates.earlier = None


def flops(event: str = "PAPI_FP_OPS") -> Rate:
    """Millions of floating-point operations in a second of CPU time."""
    return _rate(event)


def flips(event: str = "PAPI_FP_INS") -> Rate:
    """Millions of floating-point instructions in a second of CPU time."""
    return _rate(event)


def epc(event: str, cycles: str = "PAPI_TOT_CYC") -> Rate:
    """Events per cycle."""
    return _rate(event, cycles)


def ipc() -> Rate:
    """Instructions per cycle."""
    return epc("PAPI_TOT_INS")


def hl_stop() -> None:
    """Exists for PAPI's programs. The trace's counters never stand in an EventSet's way."""
