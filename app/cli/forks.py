"""Verbs that take back a command, branch a game, and compare branches."""

import click
import msgspec

import delvelog
from delvelog import replay
from delvelog.cli.common import (
    existing,
    json_option,
    labels_of,
    labels_option,
    opened,
    session_argument,
    source_argument,
    store_option,
)
from delvelog.cli.output import print_json, progress, say
from delvelog.cli.verbs import app
from delvelog.projections.text.lines import game_time
from delvelog.replay.differences import Change

MOST_SHOWN, WIDEST = 40, 70


@app.command()
@session_argument
@click.option("--to", type=int, help="The entry to go back to. One that was undone is a redo.")
@click.option("--actor", help="Who is undoing it.")
@store_option
@json_option
def undo(name: str, to: int | None, actor: str | None, store: str, json: bool) -> None:
    """Take back the last command of play, or go back to an entry. Exits with 1 if that is refused."""
    with existing(store) as engine:
        receipt = engine.session(name).execute({"command_type": "undo", "to_seq": to}, actor=actor)
    if json:
        print_json(receipt)
    else:
        for told in receipt.events or receipt.rejections:
            say(delvelog.describe(told))
    raise SystemExit(int(not receipt.accepted))


@app.command()
@source_argument
@session_argument
@click.option("--at", type=int, help="The last entry to keep, with its batch; all if left out.")
@click.option("--seed", type=int, help="A new seed, for fresh dice from there on.")
@click.option("--actor", help="Who is forking it.")
@labels_option
@store_option
@json_option
def fork(
    source: str,
    name: str,
    at: int | None,
    seed: int | None,
    actor: str | None,
    label: tuple[str, ...],
    store: str,
    json: bool,
) -> None:
    """Start a new session from a past entry. For the odds of a what-if, see `simulate --start SOURCE --at N`."""
    with opened(source, store) as log, delvelog.open(store) as engine:
        with progress("Forking"):
            session = engine.fork(log, name, at=at, seed=seed, actor=actor, labels=labels_of(label))
        if json:
            print_json({"name": name, "at": session.seq - 1, "entries": session.seq + 1, "head": session.head})
        else:
            say(f"Forked {name} from {source} after entry {session.seq - 1}, head {session.head}")


@app.command()
@click.argument("a", help="A .jsonl log file, or a session's name.")
@click.argument("b", help="Another.")
@store_option
@json_option
def diff(a: str, b: str, store: str, json: bool) -> None:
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
        for clock in (each for each in found.state if each.path == "clock_rounds"):
            say(f"  {a} ends on {game_time(clock.a)}, and {b} on {game_time(clock.b)}")
        _show(found.state)
    raise SystemExit(int(not found.same))


def _show(changes: tuple[Change, ...]) -> None:
    for change in changes[:MOST_SHOWN]:
        say(f"  {change.path}: {_brief(change.a)} | {_brief(change.b)}")
    if len(changes) > MOST_SHOWN:
        say(f"  and {len(changes) - MOST_SHOWN:,} more, which --json lists")


def _brief(value: object) -> str:
    text = msgspec.json.encode(value).decode()
    return text if len(text) <= WIDEST else text[: WIDEST - 3] + "..."
