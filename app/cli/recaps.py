"""Verbs that retell a game: as a story for people, and as rows for a spreadsheet."""

import sys
from collections.abc import Iterable
from contextlib import ExitStack
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import BinaryIO

import click

from delvelog.cli.common import (
    PATH,
    Role,
    force_option,
    history,
    role_option,
    source_argument,
    store_option,
)
from delvelog.cli.output import json_line, plain, say
from delvelog.cli.spreadsheets import Spreadsheet
from delvelog.cli.verbs import app
from delvelog.domain.base.errors import InputError, LogError
from delvelog.projections.rows import ROW_KINDS, columns
from delvelog.projections.sittings import GAP_HOURS
from delvelog.projections.text import recap as story
from delvelog.replay import tables
from delvelog.replay.history import reading_of
from delvelog.replay.reading import believing, no_entry
from delvelog.stores.files import writing

RowsChoice = StrEnum("RowsChoice", [*ROW_KINDS, "all"])  # type: ignore[misc]

LONGEST_GAP_HOURS = 100_000


@app.command()
@source_argument
@click.option("--after", type=click.IntRange(min=0), help="Only what happened after this entry and its batch.")
@click.option("--until", type=click.IntRange(min=0), help="Only what happened up to and with this entry's batch.")
@click.option("--gap", type=float, default=GAP_HOURS, metavar="HOURS", help="A longer pause ends a sitting.")
@role_option
@store_option
def recap(source: str, after: int | None, until: int | None, gap: float, role: Role, store: str) -> None:
    """Tell the story in Markdown, by adventure and by sitting. To post it for the table, add `--as player`."""
    if not 0 < gap <= LONGEST_GAP_HOURS:
        raise InputError(f"--gap is a number of hours, above 0 and up to {LONGEST_GAP_HOURS:,}")
    if after is not None and until is not None and until <= after:
        raise InputError("--until must be a later entry than --after")
    with history(source, store) as game, believing():
        if after is not None and after > game.seq:
            raise no_entry(after, game.seq)
        reading = reading_of(game)
        walk = partial(reading.walk, for_players=role == Role.player)
        for line in story.recap(walk, gap, after, reading.spans, until):
            sys.stdout.buffer.write(f"{plain(line)}\n".encode())


@app.command()
@click.argument("kind", type=click.Choice(RowsChoice), help="What each row is, or `all` for a file of each kind.")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...", help="Log files, or sessions' names.")
@click.option("--out", type=PATH, metavar="DIR", help="Write KIND.csv there, and print no row.")
@force_option
@store_option
@click.option("--json", is_flag=True, help="A line of JSON for each row, in KIND.ndjson.")
def rows(kind: RowsChoice, sources: tuple[str, ...], out: Path | None, force: bool, store: str, json: bool) -> None:
    """Print CSV with a row for each fact, from any number of logs. It holds the referee's secrets."""
    if kind == "all" and not out:
        raise InputError("`rows all` writes a file of each kind: give --out DIR")
    kinds, sheets = list(ROW_KINDS) if kind == "all" else [kind.value], dict[str, Spreadsheet | _JsonLines]()
    paths = {each: out / f"{each}.{'ndjson' if json else 'csv'}" for each in kinds} if out else {}
    with ExitStack() as stack:
        for source in sources:
            try:
                with history(source, store) as game, believing():
                    for each in () if sheets else kinds:
                        if out:
                            out.mkdir(parents=True, exist_ok=True)
                        file = stack.enter_context(writing(paths[each], replace=force)) if out else sys.stdout.buffer
                        sheets[each] = (_JsonLines if json else Spreadsheet)(file, ("log", *columns(each)))
                        stack.callback(sheets[each].flush)
                    for each, row in tables.rows(game, kinds):
                        sheets[each].add((source, *row))
            except LogError as error:
                raise InputError(f"{source}: {error}") from None
    if out and not json:
        say(f"Wrote {', '.join(path.name for path in paths.values())} in {out}.")


class _JsonLines:
    def __init__(self, file: BinaryIO, names: tuple[str, ...]) -> None:
        self._file, self._names = file, names

    def add(self, row: Iterable[object]) -> None:
        self._file.write(json_line(dict(zip(self._names, row, strict=True))))

    def flush(self) -> None:
        self._file.flush()
