"""Verbs that show what a session or a log holds."""

from enum import StrEnum

import click

import delvelog
from delvelog.cli import screens
from delvelog.cli.common import (
    Role,
    at_option,
    history,
    is_absent,
    json_option,
    reader,
    role_option,
    source_argument,
    store_option,
)
from delvelog.cli.output import print_json, say
from delvelog.cli.verbs import app
from delvelog.replay.history import catalog_of
from delvelog.replay.notebooks import PROJECTIONS

PartChoice = StrEnum("PartChoice", ["view", *PROJECTIONS, "map"])  # type: ignore[misc]


@app.command()
@source_argument
@click.argument(
    "part",
    type=click.Choice(PartChoice),
    default=PartChoice["view"],
    help="The view, if left out; or its map, or a projection.",
)
@at_option
@role_option
@store_option
@json_option
def show(source: str, part: PartChoice, at: int | None, role: Role, store: str, json: bool) -> None:
    """Show the game, now or after any entry."""
    with history(source, store) as log:
        game = reader(log, role)
        view = game.view(at)
        result = view if part == "view" else view.map if part == "map" else game.project(part.value, view.seq)
        if json:
            print_json(result)
        else:
            screens.show(part.value, result, view, game)
            if part == "party":
                screens.sheets(view.party, catalog_of(game, at).spells)


@app.command()
@store_option
@json_option
def sessions(store: str, json: bool) -> None:
    """List the store's sessions, oldest first."""
    with delvelog.open("memory://" if is_absent(store) else store) as engine:  # make no file
        if json:
            print_json(engine.sessions())
        for name in () if json else engine.sessions():
            say(name)
