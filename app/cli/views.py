"""Verbs that show what a session or a log holds."""

from enum import StrEnum
from typing import Annotated

import typer

import delvelog
from delvelog.cli import screens
from delvelog.cli.common import (
    DEFAULT_STORE,
    AsOption,
    AtOption,
    JsonOption,
    Role,
    SourceName,
    StoreOption,
    history,
    is_absent,
    reader,
)
from delvelog.cli.output import print_json, say
from delvelog.cli.verbs import app
from delvelog.replay.history import catalog_of
from delvelog.replay.notebooks import PROJECTIONS

PartChoice = StrEnum("PartChoice", ["view", *PROJECTIONS, "map"])  # type: ignore[misc]


@app.command()
def show(
    source: SourceName,
    part: Annotated[PartChoice, typer.Argument(help="The view, its map, or a projection.")] = PartChoice["view"],
    at: AtOption = None,
    role: AsOption = Role.referee,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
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
def sessions(store: StoreOption = DEFAULT_STORE, json: JsonOption = False) -> None:
    """List the store's sessions, oldest first."""
    with delvelog.open("memory://" if is_absent(store) else store) as engine:  # make no file
        if json:
            print_json(engine.sessions())
        for name in () if json else engine.sessions():
            say(name)
