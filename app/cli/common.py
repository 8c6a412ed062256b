"""What the verbs share: their options and their sources."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from pathlib import Path

import click

import delvelog
from delvelog.cli.extensions import GIVEN
from delvelog.cli.output import complain, progress
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.base.errors import InputError, SessionNotFoundError
from delvelog.projections.party import career_in_words, member_meant, namesakes
from delvelog.replay.history import History, PlayerHistory
from delvelog.replay.replayer import LogSource, rebuild
from delvelog.stores.log.files import is_log_name


class Role(StrEnum):
    referee = "referee"
    player = "player"


PATH = click.Path(path_type=Path)
DEFAULT_STORE = "delvelog.db"
setting_option = click.option("--setting", type=PATH, help="A setting: a map of the wilderness, with its towns.")
placement_option = click.option("--placement", type=PATH, help="Where in the setting the adventure lies.")
store_option = click.option(
    "--store",
    default=DEFAULT_STORE,
    envvar="DELVELOG_STORE",
    help="A SQLite path, or a postgresql:// URL.",
    show_envvar=True,
)
json_option = click.option("--json", is_flag=True, help="Print JSON, for programs.")
force_option = click.option("--force", is_flag=True, help="Replace a file even if what it holds is lost.")
at_option = click.option("--at", type=int, help="As it stood after this entry.")
role_option = click.option(
    "--as",
    "role",
    type=click.Choice(Role),
    default=Role.referee,
    help="With `player`, only what a seat may do and know.",
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(min=1), help="How many processes; one for each core if left out."
)
labels_option = click.option("--label", multiple=True, metavar="KEY=VALUE", help="May be given again.")
session_argument = click.argument("name", help="A session's name.")
source_argument = click.argument("source", help="A .jsonl or .jsonl.zst log, or a session's name.")


def labels_of(given: tuple[str, ...]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for label in given:
        key, equals, value = label.partition("=")
        if not equals or key in labels:
            raise InputError(f"--label takes KEY=VALUE, and each key once: {label!r}")
        labels[key] = value
    return labels


def is_absent(store: str) -> bool:
    return "://" not in store and not os.path.exists(os.path.expanduser(store))


def existing(store: str, *, record_refusals: bool = False) -> "delvelog.Engine":
    """Open a store to work on what it holds, so that a mistyped path makes no new file."""
    if is_absent(store):
        raise InputError(f"there is no store at {store}; give --store, or start a session with `new`")
    return delvelog.open(store, record_refusals=record_refusals, extensions=GIVEN)


def adventure_file(path: str | os.PathLike[str]) -> Path:
    """That file or, if there is none of that name, one of the two adventures that are bundled."""
    from delvelog.replay.bot.demo import BUNDLED  # slow to import

    return Path(path) if os.path.isfile(path) else BUNDLED.get(str(path), Path(path))


def adventure_at(path: str | os.PathLike[str]) -> Adventure:
    return delvelog.load_adventure(adventure_file(path))


@contextmanager
def opened(source: str, store: str) -> Iterator[LogSource]:
    if is_log_name(source):
        yield source
        return
    with ExitStack() as stack:
        try:
            session = stack.enter_context(existing(store)).session(source)
        except (InputError, SessionNotFoundError) as error:
            if os.path.isfile(source):
                raise InputError(
                    f"{error}. A file is read as a log only if its name ends in .jsonl or .jsonl.zst"
                ) from None
            raise
        yield session


@contextmanager
def history(source: str, store: str) -> Iterator[History]:
    with opened(source, store) as log:
        if isinstance(log, History):
            yield log
        else:
            with progress("Reading") as report:
                replay = rebuild(log, progress=report, extensions=GIVEN, notes=True)
            yield replay


def reader(log: History, role: Role) -> History | PlayerHistory:
    return log.player() if role == Role.player else log


def creature_id(game: History | PlayerHistory, given: str, at: int | None = None) -> str:
    """A member's id from its name. Any id such as the engine gives passes, since its bearer may be yet to come."""
    if re.fullmatch(r"[a-z]+-\d{4,}", given):
        return given
    party = game.project("party", at)
    meant = member_meant(party, given)
    if others := [career_in_words(each) for each in namesakes(party, given) if each.id != meant.id]:
        complain(f"{given!r} is taken to mean {career_in_words(meant)}, and not {' or '.join(others)}")
    return meant.id
