"""Scopes: things that are both a context manager and a decorator."""

from __future__ import annotations

import functools
import inspect
import sys
import types
from typing import Any, Callable, Generator, TypeVar, cast

from . import _native

Function = TypeVar("Function", bound=Callable[..., Any])


class Scope:
    """As a decorator, it covers a generator or coroutine only while that is running."""

    def __enter__(self) -> Any:
        raise NotImplementedError

    def __exit__(self, *exception: object) -> None:
        raise NotImplementedError

    def _stepwise(self, steps: Any) -> Generator[Any, Any, Any]:
        resume, value = steps.send, None
        while True:
            try:
                with self:
                    produced = resume(value)
            except StopIteration as end:
                return end.value
            try:
                resume, value = steps.send, (yield produced)
            except BaseException as error:
                resume, value = steps.throw, error

    @types.coroutine
    def _awaited(self, steps: Any) -> Generator[Any, Any, Any]:
        return (yield from self._stepwise(steps))

    def __call__(self, function: Function) -> Function:
        if isinstance(function, (staticmethod, classmethod)):
            return cast(Function, type(function)(self(function.__func__)))
        if inspect.isclass(function):
            raise TypeError(f"{function.__name__} is a class; decorate its methods instead")

        def plain(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        def generator(*arguments: Any, **keywords: Any) -> Any:
            return (yield from self._stepwise(function(*arguments, **keywords)))

        async def coroutine(*arguments: Any, **keywords: Any) -> Any:
            return await self._awaited(function(*arguments, **keywords))

        async def async_generator(*arguments: Any, **keywords: Any) -> Any:
            items = function(*arguments, **keywords)
            step = items.asend(None)
            while True:
                try:
                    produced = await self._awaited(step)
                except StopAsyncIteration:
                    return
                try:
                    step = items.asend((yield produced))
                except BaseException as error:
                    step = items.athrow(error)

        wrapper: Callable[..., Any] = plain
        if inspect.isgeneratorfunction(function):
            wrapper = generator
        elif inspect.iscoroutinefunction(function):
            wrapper = coroutine
        elif inspect.isasyncgenfunction(function):
            wrapper = async_generator
        return cast(Function, functools.wraps(function)(wrapper))


class Region(Scope):
    """It is defined when first entered, since a decorator runs before settings are made."""

    _defined: set[str] = set()

    def __init__(self, name: str, place: tuple[str, int]) -> None:
        self.name = name
        self.place = place

    def __enter__(self) -> Region:
        if self.name not in self._defined:
            _native.define(self.name, *self.place, False)
            self._defined.add(self.name)
        _native.region_begin(self.name)
        return self

    def __exit__(self, *exception: object) -> None:
        _native.scope_end(self.name)


def region(name: str) -> Region:
    """A region around a with block, or around each call of a decorated function."""
    if not isinstance(name, str):
        raise TypeError('region() takes a name, as in @papitrace.region("solve")')
    if name in Region._defined:
        return Region(name, ("", 0))
    caller = sys._getframe(1)
    return Region(name, (caller.f_code.co_filename, caller.f_lineno))
