"""From a path or URL to a store. Each backend is imported only when it is opened."""

import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from delvelog.domain.base.errors import InputError, StoreError
from delvelog.stores.store import Store

if TYPE_CHECKING:
    from delvelog.stores.backends.records import Records

LOCK_TIMEOUT = 8
POOL_SIZE = 16


def open_store(target: str | os.PathLike[str], settings: Mapping[str, str] | None = None) -> Store:
    """Opens a SQLite path, `memory://`, `postgresql://…` or `eventsourcing://MODULE`."""
    if not isinstance(target, str | os.PathLike) or not isinstance(settings, Mapping | None):
        raise InputError("a store is a path or a URL, and its `settings` are a mapping")
    given = {key: str(value) for key, value in (settings or {}).items()}
    url = re.match(r"([A-Za-z][\w+.-]+)://(.*)", target, re.DOTALL) if isinstance(target, str) else None
    if url is None:
        return Store(_memory(given) if target == ":memory:" else _sqlite(os.fspath(target), given))
    match url[1].lower():
        case "memory":
            return Store(_memory(given))
        case "postgresql" | "postgres":
            return Store(_postgres(url[2], given))
        case "eventsourcing":
            return Store(_module(url[2], given))
    raise StoreError(
        f"{url[1]}:// is no kind of store: give a SQLite file's path, memory://, postgresql://… or eventsourcing://MODULE"
    )


def _memory(settings: dict[str, str]) -> "Records":
    from delvelog.stores.backends.memory import MemoryRecords

    _allow(settings)
    return MemoryRecords()


def _sqlite(path: str, settings: dict[str, str]) -> "Records":
    from delvelog.stores.backends.sqlite import SQLiteRecords

    _allow(settings, "lock_timeout")
    if not path or "\0" in path:
        raise StoreError(f"{path!r} is no path for a store")
    return SQLiteRecords(Path(os.path.expanduser(path)), _number(settings, "lock_timeout", LOCK_TIMEOUT))


def _postgres(address: str, settings: dict[str, str]) -> "Records":
    try:
        from delvelog.stores.backends.postgres import PostgresRecords, Settings
    except ImportError as error:
        if "no pq wrapper" in str(error):
            raise StoreError("PostgreSQL needs libpq: install it, or pip install 'psycopg[binary]'") from None
        raise StoreError("PostgreSQL needs an extra: pip install --upgrade 'delvelog[postgres]'") from None

    ours = ("schema", "lock_timeout", "pool_size", "synchronous_commit")
    _allow(settings, *ours)
    address, _, query = address.partition("?")
    settings = {key: value for key, value in _parameters(query).items() if key in ours} | settings
    for_libpq = "&".join(pair for pair in query.split("&") if pair.partition("=")[0] not in ours)
    chosen = Settings(
        _number(settings, "lock_timeout", LOCK_TIMEOUT),
        math.ceil(_number(settings, "pool_size", POOL_SIZE)),
        settings.get("synchronous_commit"),
    )
    return PostgresRecords(f"postgresql://{address}?{for_libpq}", settings.get("schema"), chosen)


def _module(address: str, settings: dict[str, str]) -> "Records":
    from delvelog.stores.backends.modules import open_module

    module, _, query = address.partition("?")
    if not re.fullmatch(r"[\w.]+(:[\w.]+)?", module):
        raise StoreError("name a persistence module, as in eventsourcing://eventsourcing_sqlalchemy")
    return open_module(module, _parameters(query) | settings)


def _parameters(query: str) -> dict[str, str]:
    return {key: unquote(value) for key, _, value in (pair.partition("=") for pair in query.split("&")) if key}


def _allow(settings: Mapping[str, str], *known: str) -> None:
    if unknown := sorted(settings.keys() - known):
        raise StoreError(f"this store has no setting {unknown[0]!r}; it has {', '.join(known) or 'none'}")


def _number(settings: Mapping[str, str], key: str, default: float) -> float:
    try:
        number = float(settings.get(key, default))
    except ValueError:
        number = 0
    if not 0 < number <= 86_400:
        raise StoreError(f"the setting {key} must be a number above 0 and at most 86,400")
    return number
