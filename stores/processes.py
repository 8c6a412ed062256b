"""Keeps an open store usable on both sides of `os.fork`, as when a web server loads its application first."""

import os
from functools import partial
from threading import Lock
from typing import Protocol
from weakref import WeakSet


class Forkable(Protocol):
    def before_fork(self) -> None: ...

    def after_fork(self, in_child: bool) -> None: ...


_watched: WeakSet[Forkable] = WeakSet()
_lock = Lock()


def watch(store: Forkable) -> None:
    with _lock:
        _watched.add(store)


def _before() -> None:
    _lock.acquire()
    for store in _watched:
        store.before_fork()


def _after(in_child: bool) -> None:
    for store in _watched:
        store.after_fork(in_child)
    _lock.release()


if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(before=_before, after_in_parent=partial(_after, False), after_in_child=partial(_after, True))
