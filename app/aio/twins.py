"""Making an async method from a blocking one, with its signature, its docstring and none of its code."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine, Iterable, Iterator
from functools import partial, wraps
from inspect import isawaitable
from itertools import islice
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from delvelog.aio.threads import Threads

P = ParamSpec("P")
S = TypeVar("S")
T = TypeVar("T")
U = TypeVar("U")

_ITEMS_A_CALL = 500


class Handle(Generic[S]):
    def __init__(self, sync: S, threads: Threads, session: str | None = None) -> None:
        self._sync, self._threads, self._session = sync, threads, session

    @property
    def sync(self) -> S:
        """The blocking handle, to give to `verify` and its like in a thread."""
        return self._sync

    async def _run(self, call: Callable[[], T]) -> T:
        return await self._threads.run(call, self._session)

    def _bind(self, method: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Callable[[], T]:
        if callable(kwargs.get("before_commit")):
            kwargs["before_commit"] = partial(_call_back, kwargs["before_commit"], asyncio.get_running_loop())
        return partial(method, self._sync, *map(_blocking, args), **{key: _blocking(kwargs[key]) for key in kwargs})


def _call_back(function: Callable[..., object], loop: asyncio.AbstractEventLoop, *args: object) -> None:
    """A host's function runs in the call's thread. If it is async, that thread waits while it runs on the loop."""

    async def finish(result: Awaitable[object]) -> None:
        await result

    if isawaitable(result := function(*args)):
        asyncio.run_coroutine_threadsafe(finish(result), loop).result()


def _blocking(argument: object) -> object:
    return argument.sync if isinstance(argument, Handle) else argument


def awaited(method: Callable[Concatenate[S, P], T]) -> Callable[Concatenate[Handle[S], P], Coroutine[Any, Any, T]]:
    return awaited_as(method, lambda result, _: result)


def awaited_as(
    method: Callable[Concatenate[S, P], T], wrap: Callable[[T, Threads], U]
) -> Callable[Concatenate[Handle[S], P], Coroutine[Any, Any, U]]:
    """For a method whose result holds a handle."""

    @wraps(method)
    async def twin(self: Handle[S], /, *args: P.args, **kwargs: P.kwargs) -> U:
        return wrap(await self._run(self._bind(method, args, kwargs)), self._threads)

    return twin


def at_once(
    method: Callable[Concatenate[S, P], T], wrap: Callable[[T, Threads], U]
) -> Callable[Concatenate[Handle[S], P], U]:
    """For a method that does no I/O, and returns a handle."""

    @wraps(method)
    def twin(self: Handle[S], /, *args: P.args, **kwargs: P.kwargs) -> U:
        return wrap(method(self.sync, *args, **kwargs), self._threads)

    return twin


def streamed(
    method: Callable[Concatenate[S, P], Iterable[T]],
) -> Callable[Concatenate[Handle[S], P], AsyncGenerator[T, None]]:
    @wraps(method)
    async def twin(self: Handle[S], /, *args: P.args, **kwargs: P.kwargs) -> AsyncGenerator[T, None]:
        items = iter(await self._run(self._bind(method, args, kwargs)))
        while True:
            some, error = await self._run(partial(_some_of, items))
            for item in some:
                yield item
            if error:
                raise error
            if len(some) < _ITEMS_A_CALL:
                return

    return twin


def _some_of(items: Iterator[T]) -> tuple[list[T], Exception | None]:
    """What comes before an error is given before it, as by the blocking iterator."""
    some: list[T] = []
    try:
        for item in islice(items, _ITEMS_A_CALL):
            some.append(item)
    except Exception as error:
        return some, error
    return some, None
