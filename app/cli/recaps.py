"""Verbs that retell a game: as a story for people, and as rows for a spreadsheet."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from delvelog.cli.common import DEFAULT_STORE, As, Role, SourceName, Store, history
from delvelog.cli.output import plain, print_json
from delvelog.cli.spreadsheets import print_header, print_rows
from delvelog.cli.verbs import app
from delvelog.domain.base.errors import InputError, LogError
from delvelog.projections import rows as tables
from delvelog.projections.text import recap as story
from delvelog.replay.history import believing, no_entry

Kind = StrEnum("Kind", list(tables.TABLES))  # type: ignore[misc]

LONGEST_GAP_HOURS = 100_000


@app.command()
def recap(
    source: SourceName,
    after: Annotated[int | None, typer.Option(min=0, help="Only what happened after this entry.")] = None,
    gap: Annotated[float, typer.Option(metavar="HOURS", help="A longer pause ends a sitting.")] = story.GAP_HOURS,
    role: As = Role.referee,
    store: Store = DEFAULT_STORE,
) -> None:
    """Tell the story in Markdown, by adventure and by sitting. To post it for the table, add `--as player`."""
    if not 0 < gap <= LONGEST_GAP_HOURS:
        raise InputError(f"--gap is a number of hours, above 0 and up to {LONGEST_GAP_HOURS:,}")
    with history(source, store) as game, believing():
        if after is not None and after > game.seq:
            raise no_entry(after, game.seq)
        starts = story.sitting_starts(game.log(), gap)
        for line in story.recap(game.log(in_force=True), starts, for_players=role == Role.player, after=after):
            sys.stdout.buffer.write(f"{plain(line)}\n".encode())


@app.command()
def rows(
    kind: Annotated[Kind, typer.Argument(help="What each row is.")],
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help="Log files, or sessions' names.")],
    store: Store = DEFAULT_STORE,
    json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each row.")] = False,
) -> None:
    """Print CSV with a row for each fact, from any number of logs. It holds the referee's secrets."""
    columns = ("log", *tables.columns(kind.value))
    for number, source in enumerate(sources):
        try:
            with history(source, store) as game, believing():
                if not json and not number:
                    print_header(columns)
                for row in tables.rows(kind.value, game.log(in_force=True)):
                    if json:
                        print_json(dict(zip(columns, (source, *row), strict=True)))
                    else:
                        print_rows([(source, *row)])
        except LogError as error:
            raise InputError(f"{source}: {error}") from None
