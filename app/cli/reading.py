"""Verbs that show what a session or a log holds."""

import time
from enum import StrEnum
from typing import Annotated

import typer

import delvelog
from delvelog.cli import screens
from delvelog.cli.common import (
    DEFAULT_STORE,
    As,
    At,
    Json,
    Role,
    SourceName,
    Store,
    app,
    history,
    print_json,
    reader,
    say,
)
from delvelog.domain.entry import Entry
from delvelog.projections.narration import Narrator
from delvelog.projections.seat import Told
from delvelog.replay.history import PROJECTIONS

Part = StrEnum("Part", ["view", *PROJECTIONS, "map"])  # type: ignore[misc]

POLL_SECONDS = 0.25


@app.command()
def show(
    source: SourceName,
    part: Annotated[Part, typer.Argument(help="The view, its map, or a projection.")] = Part["view"],
    at: At = None,
    role: As = Role.referee,
    store: Store = DEFAULT_STORE,
    json: Json = False,
) -> None:
    """Show the game, now or after any entry."""
    with history(source, store) as log:
        game = reader(log, role)
        view = game.view(at)
        result = view if part == "view" else view.map if part == "map" else game.project(part.value, view.seq)
        if json:
            print_json(result)
        else:
            screens.show(part.value, result, view)


@app.command()
def log(
    source: SourceName,
    after: Annotated[int | None, typer.Option(help="Only entries after this one.")] = None,
    follow: Annotated[bool, typer.Option("--follow", help="Keep printing a session's entries as they come.")] = False,
    role: As = Role.referee,
    store: Store = DEFAULT_STORE,
    json: Json = False,
) -> None:
    """Print the audit trail."""
    narrator, seen = Narrator(), None
    with history(source, store) as whole:
        while True:
            for entry in reader(whole, role).log(seen):
                seen = entry.seq
                for event in entry.events:
                    narrator.learn(event)
                if after is None or entry.seq > after:
                    print_json(entry) if json else print_entry(entry, narrator)
            if not (follow and isinstance(whole, delvelog.Session)):
                return
            print(end="", flush=True)
            time.sleep(POLL_SECONDS)


def print_entry(entry: Entry | Told, narrator: Narrator) -> None:
    command = entry.command
    parts = [f"{entry.seq:>6}", entry.at, command and command.command_type, entry.actor and f"by {entry.actor}"]
    parts.append(command and command.source and f"from {command.source}")
    if isinstance(entry, Entry) and entry.cause is not None:
        parts.append(f"because of {entry.cause}")
    say("  ".join(str(part) for part in parts if part))
    for event in entry.events:
        say(f"        {narrator(event)}")


@app.command()
def sessions(store: Store = DEFAULT_STORE, json: Json = False) -> None:
    """List the store's sessions, oldest first."""
    with delvelog.open(store) as engine:
        if json:
            print_json(engine.sessions())
        for name in () if json else engine.sessions():
            say(name)
