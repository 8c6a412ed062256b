"""Keeps an open store usable on both sides of `os.fork`, as when a web server loads its application first."""

import os
from collections.abc import Callable
from functools import partial
from threading import Lock
from typing import Any, Protocol, TypeVar
from weakref import WeakKeyDictionary, WeakSet

T = TypeVar("T")


class Forkable(Protocol):
    def before_fork(self) -> None: ...

    def after_fork(self, in_child: bool) -> None: ...


_watched: WeakSet[Forkable] = WeakSet()
_resets: WeakKeyDictionary[Any, Callable[[Any], None]] = WeakKeyDictionary()
_lock = Lock()


def watch(store: Forkable) -> None:
    with _lock:
        _watched.add(store)


def reset_in_child(owner: T, reset: Callable[[T], None]) -> None:
    """For an owner of locks. A child has none of the threads that held them, so they would never be released."""
    with _lock:
        _resets[owner] = reset


def _before() -> None:
    _lock.acquire()
    for store in _watched:
        store.before_fork()


def _after(in_child: bool) -> None:
    for store in _watched:
        store.after_fork(in_child)
    _lock.release()
    if in_child:
        for owner, reset in list(_resets.items()):
            reset(owner)


if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(before=_before, after_in_parent=partial(_after, False), after_in_child=partial(_after, True))
