"""What the verbs share: their options, their sources, and printing that keeps users' text as text."""

import json
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer
from rich.console import Console
from typer.core import TyperGroup

import delvelog
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.base.errors import InputError, SessionNotFoundError
from delvelog.replay.bot.demo import BUNDLED
from delvelog.replay.history import History, PlayerHistory
from delvelog.replay.replayer import Progress, Source, rebuild
from delvelog.stores.log.files import is_log_name

# As shells report SIGPIPE. A check or a script that was cut short must not pass for done.
CUT_SHORT = 141


class _Verbs(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Left to Typer, a fault of the output would exit with 1, which says that a check failed."""
        warnings.showwarning = lambda message, *where: complain(str(message))
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except OSError as error:
            if isinstance(error, BrokenPipeError):
                status = 0 if ctx.invoked_subcommand in ("log", "show") else CUT_SHORT
            else:
                complain(f"{error.filename or 'standard input or output'}: {error.strerror}")
                status = 2
            os._exit(status)  # a flush at exit would fail again


app = typer.Typer(
    cls=_Verbs,
    help="An event-sourced engine for B/X dungeon crawls.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


class Role(StrEnum):
    referee = "referee"
    player = "player"


DEFAULT_STORE = "delvelog.db"
Store = Annotated[str, typer.Option("--store", envvar="DELVELOG_STORE", help="A SQLite path, or a postgresql:// URL.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
At = Annotated[int | None, typer.Option("--at", help="As it stood after this entry.")]
As = Annotated[Role, typer.Option("--as", help="With `player`, only what a seat may do and know.")]
Jobs = Annotated[int | None, typer.Option("--jobs", min=1, help="How many processes; one for each core if left out.")]
Labelled = Annotated[list[str] | None, typer.Option("--label", metavar="KEY=VALUE", help="May be given again.")]
Name = Annotated[str, typer.Argument(help="A session's name.")]
SourceName = Annotated[str, typer.Argument(metavar="SOURCE", help="A .jsonl log file, or a session's name.")]

# Control characters could drive the terminal, and those that turn text around could disguise it.
# Surrogates stand for the bytes of a file's name that are not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: object) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(line: str) -> None:
    print(plain(line))


def say_all(lines: Iterable[str]) -> None:
    for line in lines:
        say(line)


def complain(message: str) -> None:
    for line in message.split("\n"):
        print(f"delvelog: {plain(line)}", file=sys.stderr)


def print_json(result: object) -> None:
    try:
        text = msgspec.json.encode(result).decode()
    except UnicodeEncodeError:  # msgspec writes no surrogate
        text = json.dumps(msgspec.to_builtins(result), separators=(",", ":"))
    text = _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    sys.stdout.buffer.write(text.encode() + b"\n")
    sys.stdout.flush()


def labels_of(given: list[str] | None) -> dict[str, str]:
    labels: dict[str, str] = {}
    for label in given or ():
        key, equals, value = label.partition("=")
        if not equals or key in labels:
            raise InputError(f"--label takes KEY=VALUE, and each key once: {label!r}")
        labels[key] = value
    return labels


def is_absent(store: str) -> bool:
    return "://" not in store and not os.path.exists(os.path.expanduser(store))


def existing(store: str, *, record_refusals: bool = False) -> delvelog.Engine:
    """Open a store to work on what it holds, so that a mistyped path makes no new file."""
    if is_absent(store):
        raise InputError(f"there is no store at {store}; give --store, or start a session with `new`")
    return delvelog.open(store, record_refusals=record_refusals)


def adventure_file(path: str | os.PathLike[str]) -> Path:
    """That file or, if there is none of that name, one of the two adventures that are bundled."""
    return Path(path) if os.path.isfile(path) else BUNDLED.get(str(path), Path(path))


def adventure_at(path: str | os.PathLike[str]) -> Adventure:
    return delvelog.load_adventure(adventure_file(path))


@contextmanager
def opened(source: str, store: str) -> Iterator[Source]:
    if is_log_name(source):
        yield source
        return
    with ExitStack() as stack:
        try:
            session = stack.enter_context(existing(store)).session(source)
        except (InputError, SessionNotFoundError) as error:
            if os.path.isfile(source):
                raise InputError(f"{error}. A file is read as a log only if its name ends in .jsonl") from None
            raise
        yield session


@contextmanager
def history(source: str, store: str) -> Iterator[History]:
    with opened(source, store) as log:
        if isinstance(log, History):
            yield log
        else:
            with progress("Reading") as report:
                replay = rebuild(log, progress=report)
            yield replay


def reader(log: History, role: Role) -> History | PlayerHistory:
    return log.player() if role == Role.player else log


def creature_id(game: History | PlayerHistory, given: str) -> str:
    """A member's id from its name. Any id such as the engine gives passes, since its bearer may be yet to come."""
    if re.fullmatch(r"[a-z]+-\d{4,}", given):
        return given
    members = game.project("party").members
    found: list[str] = [each.id for each in members if given in (each.id, each.name)]
    found = found or [each.id for each in members if given.casefold() == each.name.casefold()]
    if len(found) != 1:
        raise InputError(f"{' and '.join(found) or 'no member'} answer{'' if found else 's'} to {given!r}: give an id")
    return found[0]


@contextmanager
def progress(doing: str, unit: str = "entries") -> Iterator[Progress]:
    """Counts on a terminal, and is silent elsewhere."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda done: None
        return
    with console.status(doing) as status:
        yield lambda done: status.update(f"{doing}: {done:,} {unit}")
