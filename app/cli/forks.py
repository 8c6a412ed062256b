"""Verbs that take back a command, branch a game, and compare branches."""

from typing import Annotated

import msgspec
import typer

import delvelog
from delvelog import replay
from delvelog.cli.common import (
    DEFAULT_STORE,
    JsonOption,
    LabelsOption,
    SessionArgument,
    SourceName,
    StoreOption,
    existing,
    labels_of,
    opened,
)
from delvelog.cli.output import print_json, progress, say
from delvelog.cli.verbs import app
from delvelog.replay.differences import Change

MOST_SHOWN, WIDEST = 40, 70


@app.command()
def undo(
    name: SessionArgument,
    to: Annotated[int | None, typer.Option(help="The entry to go back to. One that was undone is a redo.")] = None,
    actor: Annotated[str | None, typer.Option(help="Who is undoing it.")] = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
    """Take back the last command of play, or go back to an entry. Exits with 1 if that is refused."""
    with existing(store) as engine:
        receipt = engine.session(name).execute({"command_type": "undo", "to_seq": to}, actor=actor)
    if json:
        print_json(receipt)
    else:
        for told in receipt.events or receipt.rejections:
            say(delvelog.describe(told))
    raise typer.Exit(int(not receipt.accepted))


@app.command()
def fork(
    source: SourceName,
    name: SessionArgument,
    at: Annotated[int | None, typer.Option(help="The last entry to keep, with its batch; all if left out.")] = None,
    seed: Annotated[int | None, typer.Option(help="A new seed, for fresh dice from there on.")] = None,
    actor: Annotated[str | None, typer.Option(help="Who is forking it.")] = None,
    label: LabelsOption = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
    """Start a new session from a past entry."""
    with opened(source, store) as log, delvelog.open(store) as engine:
        with progress("Forking"):
            session = engine.fork(log, name, at=at, seed=seed, actor=actor, labels=labels_of(label))
        if json:
            print_json({"name": name, "at": session.seq - 1, "entries": session.seq + 1, "head": session.head})
        else:
            say(f"Forked {name} from {source} after entry {session.seq - 1}, head {session.head}")


@app.command()
def diff(
    a: Annotated[str, typer.Argument(help="A .jsonl log file, or a session's name.")],
    b: Annotated[str, typer.Argument(help="Another.")],
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
    """Show where two games part, and how they stand apart. Exits with 1 if they differ."""
    with opened(a, store) as first, opened(b, store) as second, progress("Comparing"):
        found = replay.diff(first, second)
    if json:
        print_json(found)
    elif found.same:
        say(f"{a} and {b} are the same game.")
    else:
        say(f"They part at entry {found.seq}:")
        for name, entry in ((a, found.a), (b, found.b)):
            say(f"  {name}: {_brief(entry.command) if entry else 'has ended'}")
        if found.a and found.b and type(found.a.command) is type(found.b.command):
            _show(found.fields)
        say("At their ends:" if found.state else "At their ends, the referee's views are the same.")
        _show(found.state)
    raise typer.Exit(int(not found.same))


def _show(changes: tuple[Change, ...]) -> None:
    for change in changes[:MOST_SHOWN]:
        say(f"  {change.path}: {_brief(change.a)} | {_brief(change.b)}")
    if len(changes) > MOST_SHOWN:
        say(f"  and {len(changes) - MOST_SHOWN:,} more, which --json lists")


def _brief(value: object) -> str:
    text = msgspec.json.encode(value).decode()
    return text if len(text) <= WIDEST else text[: WIDEST - 3] + "..."
