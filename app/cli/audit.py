"""Verbs for the audit trail."""

import sys
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import Annotated, get_args

import typer

import delvelog
from delvelog.cli import screens, spreadsheets
from delvelog.cli.common import DEFAULT_STORE, As, At, Json, Role, SourceName, Store, creature_id, history, reader
from delvelog.cli.output import print_json, say
from delvelog.cli.verbs import app
from delvelog.domain.base.errors import InputError
from delvelog.domain.entry import Entry
from delvelog.projections.search import Filters, sift
from delvelog.projections.seats.filter import Told, retell
from delvelog.projections.text.narration import Narrator, money
from delvelog.projections.why import Reason, Subject
from delvelog.replay.history import History

COLUMNS = ("seq", "at", "actor", "request_id", "source", "cause", "command", "code", "text")

Topic = StrEnum("Topic", list(get_args(Subject)))  # type: ignore[misc]
Printer = Callable[[Entry | Told, Narrator], None]


@app.command()
def log(
    source: SourceName,
    after: Annotated[int | None, typer.Option(help="Only entries after this one.")] = None,
    until: Annotated[int | None, typer.Option(help="Only entries up to and with this one.")] = None,
    actor: Annotated[str | None, typer.Option(help="Only what this actor sent, with its follow-ups.")] = None,
    source_is: Annotated[str | None, typer.Option("--source", help="Such as trigger:lever, or just trigger.")] = None,
    code: Annotated[str | None, typer.Option(help="An event code, or its start: combat.damage.")] = None,
    character: Annotated[str | None, typer.Option(help="Only entries about this member, by id or name.")] = None,
    kind: Annotated[str | None, typer.Option(help="Only facts of this kind, or its start: chat.")] = None,
    in_force: Annotated[bool, typer.Option("--in-force", help="Leave out undos, and what they undid.")] = False,
    since: Annotated[str | None, typer.Option(help="From this ISO 8601 time; UTC unless it has a zone.")] = None,
    before: Annotated[str | None, typer.Option(help="Up to this time.")] = None,
    follow: Annotated[bool, typer.Option("--follow", help="Keep printing a session's entries as they come.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV, with a row for each event.")] = False,
    role: As = Role.referee,
    store: Store = DEFAULT_STORE,
    json: Json = False,
) -> None:
    """Print the audit trail. With --json, a line for each entry."""
    if json and as_csv:
        raise InputError("give --json or --csv, not both")
    filters = Filters(until=until, actor=actor, source=source_is, code=code, kind=kind, since=since, before=before)
    narrator = Narrator(for_players=role == Role.player)
    with history(source, store) as game:
        filters["character"] = character and creature_id(reader(game, role), character)
        # Names are learnt from the start of the log, which JSON has no need of.
        entries = sift(_tail(game, role, after if json and not actor else None, follow, in_force, narrator), filters)
        printer: Printer = (lambda entry, _: print_json(entry)) if json else _print_rows if as_csv else _print_entry
        if as_csv:
            spreadsheets.print_header(COLUMNS)
        for entry in entries:
            if after is None or entry.seq > after:
                printer(entry, narrator)


def _tail(
    game: History, role: Role, seen: int | None, follow: bool, in_force: bool, narrator: Narrator
) -> Iterator[Entry | Told]:
    def read_on() -> Iterator[Entry]:
        nonlocal seen
        for entry in game.log(seen, in_force=in_force):
            seen = entry.seq
            narrator.read(entry)
            yield entry

    def news() -> Iterator[Entry | Told]:
        yield from retell(read_on()) if role == Role.player else read_on()
        sys.stdout.flush()

    yield from news()
    if follow and isinstance(game, delvelog.Session):
        for entry in game.follow(seen):
            if seen is None or entry.seq > seen:
                yield from news()  # from the log, which knows what is in force


def _print_entry(entry: Entry | Told, narrator: Narrator) -> None:
    command = entry.command
    parts = [f"{entry.seq:>6}", entry.at, command and command.command_type, entry.actor and f"by {entry.actor}"]
    parts.append(command and command.source and f"from {command.source}")
    if isinstance(entry, Entry) and entry.cause is not None:
        parts.append(f"because of {entry.cause}")
    say("  ".join(str(part) for part in parts if part))
    for event in entry.events:
        say(f"        {narrator(event)}")


def _print_rows(entry: Entry | Told, narrator: Narrator) -> None:
    request_id, cause = (entry.request_id, entry.cause) if isinstance(entry, Entry) else (None, None)
    source, command = (entry.command.source, entry.command.command_type) if entry.command else (None, None)
    lead = (entry.seq, entry.at, entry.actor, request_id, source, cause, command)
    spreadsheets.print_rows([(*lead, event.code, narrator(event)) for event in entry.events] or [(*lead, None, None)])


@app.command()
def why(
    source: SourceName,
    subject: Annotated[Topic, typer.Argument(help="What to explain.")],
    of: Annotated[str | None, typer.Argument(help="A member's or an item's id or name, a flag's key or a seq.")] = None,
    at: At = None,
    store: Store = DEFAULT_STORE,
    json: Json = False,
) -> None:
    """List the entries that made a figure what it is, each traced to its cause. With no member, the whole party's."""
    with history(source, store) as game:
        explanation = game.why(subject.value, of, at=at)  # type: ignore[arg-type]
    if json:
        print_json(explanation)
        return
    amount = money if subject == "coins" else "{:,}".format
    total = "" if explanation.total is None else f" is {amount(explanation.total)}"
    rows = ((each.seq, each.change and amount(each.change), _story(each), _trace(each)) for each in explanation.reasons)
    screens.table(
        f"Why {subject} of {'the party' if of is None else of}{total}", ["Entry", "Change", "What", "Cause"], rows
    )


def _story(reason: Reason) -> str:
    return reason.text + (f" Earned in entries {', '.join(map(str, reason.earned_in))}." if reason.earned_in else "")


def _trace(reason: Reason) -> str:
    root = reason.chain[-1]
    links = [f"{each.command_type} ({each.seq}{f', {each.source}' if each.source else ''})" for each in reason.chain]
    return " <- ".join(links) + (f" by {root.actor}" if root.actor else "") + f" at {root.at}"
